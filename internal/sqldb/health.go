package sqldb

import (
	"context"
	"errors"
	"fmt"
	"os"
)

// Why a database that answers takes no writes.
var (
	ErrReadOnly = errors.New("the database is read-only")
	ErrDiskFull = errors.New("the database's disk is full or failing")
)

// Probe checks that the database would take a write, and changes no data. Call it every second or so:
// it also notices a switchover, and an endpoint that begins to split reads from writes.
func (db *DB) Probe(ctx context.Context) error {
	if db.embedded {
		return db.probeFile(ctx)
	}
	err := db.probeServer(ctx)
	switch {
	case errors.Is(err, ErrReadOnly):
		db.endpoint.demoted.Store(true)
		db.endpoint.reconnect()
	case err != nil && db.reader.Stats().Idle > 0: // with none idle, the node may only be busy
		db.endpoint.reconnect()
	case err == nil && db.endpoint.demoted.Load():
		db.endpoint.reinstate()
	}
	return err
}

func (db *DB) probeServer(ctx context.Context) error {
	if err := db.sampleRouting(ctx, 1); err != nil {
		return err
	}
	read := db.Read(ctx)
	read.breaker = nil // it is the database that is asked, not the breaker
	var readOnly bool
	if err := read.Scan("SELECT "+db.readOnly, nil, &readOnly); err != nil {
		return err
	}
	if readOnly {
		return ErrReadOnly
	}
	return nil
}

// probeFile writes only after the disk has refused a transaction, and then to a scratch file.
// It cannot wait for a transaction that works, as a node that is not ready gets no traffic.
func (db *DB) probeFile(ctx context.Context) error {
	if db.diskFailed.Load() {
		const roomWanted = 1 << 20
		scratch := db.path + "-probe"
		err := os.WriteFile(scratch, make([]byte, roomWanted), 0o600)
		if err = errors.Join(err, os.Remove(scratch)); err != nil {
			return fmt.Errorf("%w: %w", ErrDiskFull, err)
		}
		db.diskFailed.Store(false)
	}
	return db.reader.PingContext(ctx)
}
