package sqldb

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
)

// pinToPrimary opens a transaction behind an endpoint that splits reads from writes. Some of those send even a
// transaction's reads to a replica, until it has written or locked something.
const pinToPrimary = "SELECT 1 FOR UPDATE"

// routingSamples is how many reads are tried at start, since an endpoint may send only some to a replica.
const routingSamples = 32

// SplitsReads reports whether the endpoint has been seen to send a plain SELECT to another server than the
// primary. From then on every read runs in a transaction.
func (db *DB) SplitsReads() bool { return !db.embedded && db.endpoint.splits.Load() }

// sampleRouting runs checkRouting on one of the open connections.
func (db *DB) sampleRouting(ctx context.Context, samples int) error {
	borrowed, err := db.reader.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = borrowed.Close() }()
	return borrowed.Raw(func(raw any) error {
		c, _ := raw.(*connection)
		for range samples {
			if err := c.checkRouting(ctx); err != nil {
				return errors.Join(err, driver.ErrBadConn) // which closes it: it may be inside a transaction
			}
		}
		return nil
	})
}

// checkRouting notices if a plain SELECT and a transaction reach different servers.
// It takes one round trip while the SELECT reaches the known primary.
func (c *connection) checkRouting(ctx context.Context) error {
	if c.endpoint.splits.Load() {
		return nil
	}
	plain, err := c.home(ctx)
	if err != nil {
		return err
	}
	if known := c.endpoint.primary.Load(); known != nil && *known == plain {
		return nil
	}
	primary, err := c.homeInTransaction(ctx)
	if err != nil {
		return err
	}
	c.endpoint.primary.Store(&primary)
	if plain != primary {
		c.endpoint.splits.Store(true)
	}
	return nil
}

func (c *connection) homeInTransaction(ctx context.Context) (string, error) {
	for _, statement := range []string{"BEGIN", pinToPrimary} {
		if _, err := c.ExecContext(ctx, statement, nil); err != nil {
			return "", err
		}
	}
	home, err := c.home(ctx)
	if err != nil {
		return "", err
	}
	_, err = c.ExecContext(ctx, "ROLLBACK", nil)
	return home, err
}

// home is Home, with whether the server is read-only: a replica in a container may have its primary's address.
func (c *connection) home(ctx context.Context) (string, error) {
	dialect := c.endpoint.dialect
	rows, err := c.QueryContext(ctx, dialect.home+", "+dialect.readOnly, nil)
	if err != nil {
		return "", err
	}
	row := make([]driver.Value, 2)
	err = rows.Next(row)
	home := fmt.Sprint(row) // before Close, after which the driver may reuse the row's bytes
	return home, errors.Join(err, rows.Close())
}
