// Package sqldb opens and migrates the SQL databases, and lets one set of queries run on all of them.
package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"hongbao/internal/breaker"
	"hongbao/internal/storeurl"
)

// Errors that callers act on. The driver's own error is wrapped beside them.
var (
	ErrDuplicate   = errors.New("duplicate key")
	ErrLockTimeout = errors.New("lock wait timed out")
)

type errorKind int

const (
	otherError errorKind = iota
	duplicateKey
	lockTimeout
	deadlock
	readOnly // on this connection, which may lead to a former primary
	diskFailure
)

const (
	maxConnections = 14
	maxDeadlocks   = 8
	connectTimeout = 3 * time.Second
	// A stalled node must not hold up the others: the server drops a wait or a silent transaction.
	lockWait       = time.Second
	silenceAllowed = 5 * time.Second
)

// DB is one database.
type DB struct {
	*Dialect
	// Breaker is nil until Guard.
	Breaker        *breaker.Breaker
	writer, reader *sql.DB
	endpoint       *endpoint // of a server

	// Of SQLite:
	path       string
	writeTurn  chan struct{} // it has one writer; a channel serves them in order
	diskFailed atomic.Bool
}

// Open connects to a mysql:// or postgres:// URL.
func Open(ctx context.Context, address string) (*DB, error) {
	const expected = "the database URL must look like mysql://user:password@host:port/db or postgres://…"
	parsed, err := storeurl.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("%s; %w", expected, err)
	}
	var server endpoint
	switch parsed.Scheme {
	case "mysql", "mariadb":
		server.dialect = &mysqlDialect
		server.Connector, err = connectorForMySQL(parsed)
	case "postgres", "postgresql":
		server.dialect = &postgresDialect
		server.Connector, err = connectorForPostgres(parsed)
	default:
		err = errors.New(expected)
	}
	if err != nil {
		return nil, err
	}
	handle := sql.OpenDB(&server)
	handle.SetMaxOpenConns(maxConnections)
	handle.SetMaxIdleConns(maxConnections)
	handle.SetConnMaxIdleTime(server.dialect.maxIdleTime)
	db := &DB{Dialect: server.dialect, writer: handle, reader: handle, endpoint: &server}
	if err := db.sampleRouting(ctx, routingSamples); err != nil {
		return nil, errors.Join(fmt.Errorf("connect to the database at %s: %w", parsed.Host, err), db.Close())
	}
	return db, nil
}

// Close closes every connection.
func (db *DB) Close() error { return errors.Join(db.reader.Close(), db.writer.Close()) }

// Read runs each statement on its own, on the primary, so that each sees all that was committed before it.
func (db *DB) Read(ctx context.Context) Session {
	session := db.session(ctx, db.reader)
	session.breaker, session.outside = db.Breaker, db
	return session
}

// Snapshot runs reads that all see the same moment.
func (db *DB) Snapshot(ctx context.Context, read func(Session) error) error {
	options := db.snapshot
	options.ReadOnly = !db.SplitsReads() // or it would go to a replica
	return db.Breaker.Do(func() error { return db.transact(ctx, db.reader, &options, read) })
}

// Write runs a transaction, again from the start after a deadlock or a switchover. Any error but ErrDuplicate,
// ErrLockTimeout and write's own may have come after the commit took effect.
func (db *DB) Write(ctx context.Context, write func(Session) error) error {
	if db.embedded {
		select {
		case db.writeTurn <- struct{}{}:
			defer func() { <-db.writeTurn }()
		case <-ctx.Done():
			return ctx.Err()
		}
	} else if db.endpoint.demoted.Load() { // MySQL would let an administrator's account write, and the write be lost
		return ErrReadOnly
	}
	for try := 1; ; try++ {
		err := db.Breaker.Do(func() error { return db.transact(ctx, db.writer, nil, write) })
		if err == nil {
			return nil
		}
		switch kind := db.classify(err); {
		case kind == duplicateKey:
			return fmt.Errorf("%w: %w", ErrDuplicate, err)
		case kind == lockTimeout:
			return fmt.Errorf("%w: %w", ErrLockTimeout, err)
		case kind == diskFailure:
			db.diskFailed.Store(true)
			return err
		case kind == readOnly && try == 1:
			db.endpoint.reconnect()
		case kind != deadlock || try == maxDeadlocks:
			return err
		}
		time.Sleep(rand.N(time.Millisecond << try))
	}
}

func (db *DB) transact(ctx context.Context, on *sql.DB, options *sql.TxOptions, body func(Session) error) error {
	session := db.session(ctx, nil)
	tx, err := on.BeginTx(session.ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	session.conn, session.failure = tx, new(error)
	if db.SplitsReads() {
		if err := session.Exec(pinToPrimary); err != nil {
			return err
		}
	}
	if err := body(session); err != nil {
		return err
	}
	return session.try(tx.Commit)
}

func (db *DB) session(ctx context.Context, on conn) Session {
	if db.embedded {
		// There is no network to hang on, and watching a context costs a goroutine per statement.
		ctx = context.WithoutCancel(ctx)
	}
	return Session{Dialect: db.Dialect, ctx: ctx, conn: on}
}
