package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"hongbao/internal/sqldb"
	"hongbao/internal/timeline"
)

// The journal has a file of its own, or a large settlement would block every grab.
const ledgerFile, journalFile = "ledger.db", "journal.db"

// openEmbedded opens or creates the two files, unless one has been used and the other is missing or empty.
func (s Storage) openEmbedded(ctx context.Context) (d databases, err error) {
	ledger, err := s.inspect(ctx, ledgerFile, "hb_requests")
	if err != nil {
		return d, err
	}
	journal, err := s.inspect(ctx, journalFile, "hb_pools")
	if err != nil {
		return d, err
	}
	const refusal = "%s has %s, but its %s, which %s, is missing or empty: put it back, or restore a backup into another folder"
	switch {
	case ledger == used && journal == blank:
		return d, fmt.Errorf(refusal, s.DataDir, ledgerFile, journalFile, "may hold wins that are not yet paid")
	case journal == used && ledger == blank:
		return d, fmt.Errorf(refusal, s.DataDir, journalFile, ledgerFile, "holds the money")
	}
	if d.journal, err = sqldb.OpenSQLite(ctx, filepath.Join(s.DataDir, journalFile)); err == nil {
		d.ledger, err = sqldb.OpenSQLite(ctx, filepath.Join(s.DataDir, ledgerFile))
	}
	return d, err
}

type fileState int

const (
	blank  fileState = iota // missing, or without tables
	unused                  // as a first start that was cut short may leave it
	used
)

// inspect looks at a file without creating it. The table is one that every use leaves a row in.
func (s Storage) inspect(ctx context.Context, file, table string) (_ fileState, err error) {
	path := filepath.Join(s.DataDir, file)
	if info, err := os.Stat(path); errors.Is(err, os.ErrNotExist) || err == nil && info.Size() == 0 {
		return blank, nil
	}
	db, err := sqldb.OpenSQLite(ctx, path)
	if err != nil {
		return blank, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	var hasTable, isUsed bool
	if err := db.Read(ctx).Scan("SELECT 1 FROM sqlite_schema WHERE name = ?", []any{table}, &hasTable); err != nil || !hasTable {
		return blank, err
	}
	if err := db.Read(ctx).Scan("SELECT 1 FROM "+table+" LIMIT 1", nil, &isUsed); err != nil || isUsed {
		return used, err
	}
	var joined bool // only a file of this release can say
	if db.Read(ctx).Scan("SELECT 1 FROM hb_pair WHERE ledger_id <> 0", nil, &joined) == nil && joined {
		return used, nil
	}
	return unused, nil
}

// checkPair words what is wrong with the embedded files. On a database server there is nothing to check.
func (s Storage) checkPair(ctx context.Context, pair *timeline.Pair) error {
	if s.DatabaseURL != "" {
		return nil
	}
	switch err := pair.Check(ctx); {
	case errors.Is(err, timeline.ErrNotAPair):
		return fmt.Errorf("%s and %s in %s: %w; put back the one that belongs there", ledgerFile, journalFile, s.DataDir, err)
	case errors.Is(err, timeline.ErrWentBack):
		return fmt.Errorf("%w: in %s, one of %s and %s is older than the other", err, s.DataDir, ledgerFile, journalFile)
	default:
		return err
	}
}
