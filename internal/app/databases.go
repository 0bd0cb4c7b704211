package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"hongbao/internal/sqldb"
)

const lockFile = "lock"

// databases is the ledger's and the journal's. On a database server they are two sets of
// connections to the same database, so that no amount of reading can leave grabs without one.
type databases struct{ ledger, journal *sqldb.DB }

// lockDataDir creates the data folder and keeps other servers out of it.
func (s Storage) lockDataDir() (unlock func() error, err error) {
	if s.DatabaseURL != "" {
		return func() error { return nil }, nil
	}
	if err := os.MkdirAll(s.DataDir, 0o700); err != nil {
		return nil, fmt.Errorf("--data-dir: %w", err)
	}
	lock := flock.New(filepath.Join(s.DataDir, lockFile), flock.SetPermissions(0o600))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("--data-dir: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("the data folder %s is in use by another hongbao: stop that one, or choose another --data-dir", s.DataDir)
	}
	return lock.Unlock, nil
}

func (s Storage) has(file string) bool {
	_, err := os.Stat(filepath.Join(s.DataDir, file))
	return !errors.Is(err, os.ErrNotExist)
}

type preparation func(*sqldb.DB, context.Context, sqldb.Schema) error

// open connects to the databases, and passes each with its schema to prepare.
func (s Storage) open(ctx context.Context, prepare preparation) (d databases, err error) {
	if s.DatabaseURL == "" {
		d, err = s.openEmbedded(ctx)
	} else if d.journal, err = sqldb.Open(ctx, s.DatabaseURL); err == nil {
		d.ledger, err = sqldb.Open(ctx, s.DatabaseURL)
	}
	if err == nil {
		err = prepare(d.ledger, ctx, sqldb.Ledger)
	}
	if err == nil {
		err = prepare(d.journal, ctx, sqldb.Journal)
	}
	if err != nil {
		return databases{}, errors.Join(err, d.close())
	}
	return d, nil
}

func (d databases) close() (err error) {
	if d.journal != nil {
		err = d.journal.Close()
	}
	if d.ledger != nil {
		err = errors.Join(err, d.ledger.Close())
	}
	return err
}
