package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"hongbao/internal/sqldb"
	"hongbao/internal/upgrade"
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

// preparation checks or upgrades databases that have just been opened.
type preparation func(context.Context, databases) error

func checkSchemas(ctx context.Context, d databases) error {
	if err := d.ledger.CheckSchema(ctx, sqldb.Ledger); err != nil {
		return err
	}
	return d.journal.CheckSchema(ctx, sqldb.Journal)
}

func upgrading(show upgrade.Progress) preparation {
	return func(ctx context.Context, d databases) error { return upgrade.Run(ctx, d.ledger, d.journal, show) }
}

// open connects to the databases, and prepares them.
func (s Storage) open(ctx context.Context, prepare preparation) (d databases, err error) {
	if s.DatabaseURL == "" {
		d, err = s.openEmbedded(ctx)
	} else if d.journal, err = sqldb.Open(ctx, s.DatabaseURL); err == nil {
		d.ledger, err = sqldb.Open(ctx, s.DatabaseURL)
	}
	if err == nil {
		err = prepare(ctx, d)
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

func (s *Server) openDatabases(ctx context.Context) (databases, error) {
	d, err := s.config.open(ctx, func(ctx context.Context, d databases) error {
		for _, db := range []*sqldb.DB{d.ledger, d.journal} {
			if err := s.checkFitness(ctx, db); err != nil {
				return err
			}
		}
		return upgrade.Run(ctx, d.ledger, d.journal, upgrade.LogTo(s.log))
	})
	if err != nil {
		return d, err
	}
	s.stops = append(s.stops, d.close)
	d.ledger.Guard("the ledger's database", s.log)
	d.journal.Guard("the journal's database", s.log)
	s.watchDatabases(d)
	if s.config.DatabaseURL == "" {
		return d, nil
	}
	if err := s.clock.Sync(ctx, d.journal.Now); err != nil {
		return d, fmt.Errorf("read the database's clock: %w", err)
	}
	s.background(func(ctx context.Context) { s.clock.Follow(ctx, d.journal.Now, s.log) })
	return d, nil
}

func (s *Server) checkFitness(ctx context.Context, db *sqldb.DB) error {
	err := db.CheckFitness(ctx)
	if !errors.Is(err, sqldb.ErrNotDurable) {
		return err
	}
	if !s.config.AllowLostCommits {
		return fmt.Errorf("%w, or accept the risk with --allow-lost-commits", err)
	}
	s.log.Warn("the promise does not hold", "cause", err)
	return nil
}
