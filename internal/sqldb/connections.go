package sqldb

import (
	"context"
	"database/sql/driver"
	"errors"
	"sync/atomic"
	"time"
)

// reconnectPause keeps a database that stays read-only from getting new connections for every write.
const reconnectPause = 500 * time.Millisecond

// endpoint is the address of a database server. What answers there can change while connections stay open.
type endpoint struct {
	driver.Connector
	dialect *Dialect

	retiredAt atomic.Pointer[time.Time] // when the open connections were last retired
	primary   atomic.Pointer[string]    // the Home that transactions were last seen to reach
	demoted   atomic.Bool               // the last probe that was answered found the server read-only
	splits    atomic.Bool               // see checkRouting
}

// driverConn is what the connections of both drivers can do.
type driverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.Pinger
	driver.SessionResetter
}

// Connect implements driver.Connector.
func (e *endpoint) Connect(ctx context.Context) (driver.Conn, error) {
	c := &connection{endpoint: e, openedAfter: e.retiredAt.Load()}
	opened, err := e.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	c.driverConn, _ = opened.(driverConn)
	if err := c.checkRouting(ctx); err != nil { // some endpoints choose a replica for each connection
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// reconnect has each open connection replaced before its next use. After a switchover they lead to the old primary.
func (e *endpoint) reconnect() {
	last := e.retiredAt.Load()
	if last == nil || time.Since(*last) > reconnectPause {
		e.retiredAt.CompareAndSwap(last, new(time.Now()))
	}
}

// reinstate lets writes through again, on new connections only: some of the open ones may lead to the old primary.
func (e *endpoint) reinstate() {
	e.retiredAt.Store(new(time.Now()))
	e.demoted.Store(false)
}

// connection is a driver's connection that its endpoint can retire.
type connection struct {
	driverConn
	endpoint    *endpoint
	openedAfter *time.Time
}

// IsValid is asked when the connection goes back to the pool.
func (c *connection) IsValid() bool {
	if validator, ok := c.driverConn.(driver.Validator); ok && !validator.IsValid() {
		return false
	}
	return c.openedAfter == c.endpoint.retiredAt.Load()
}

// ResetSession is called before the connection is used again.
func (c *connection) ResetSession(ctx context.Context) error {
	if !c.IsValid() {
		return driver.ErrBadConn
	}
	return c.driverConn.ResetSession(ctx)
}
