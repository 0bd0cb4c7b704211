// Package upgrade brings the databases up to this program's version. Beside the SQL migrations, it copies the rows
// of the tables that they replace. It can be killed at any moment, and goes on from there when it is run again.
//
// The old tables are renamed before any row is copied. A node of the release before, if one still runs, then fails
// in every transaction that would record a win or change a wallet, so nothing can come in behind the copy.
package upgrade

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"hongbao/internal/sqldb"
)

// At these versions a schema has both its old tables and its new ones. The next version says that the copy is done.
const ledgerCopyVersion, journalCopyVersion = 8, 3

// Progress is told how many of a step's rows are done, after each page.
type Progress func(step string, done, total int64)

// LogTo logs the start of each step, and then a line every few seconds.
func LogTo(log *slog.Logger) Progress {
	const interval = 3 * time.Second
	logged := map[string]time.Time{}
	return func(step string, done, total int64) {
		if time.Since(logged[step]) >= interval {
			logged[step] = time.Now()
			log.Info("upgrading the database", "step", step, "done", done, "total", total)
		}
	}
}

// part is one schema's share of the upgrade.
type part struct {
	db          *sqldb.DB
	schema      sqldb.Schema
	copyVersion int64
	steps       []step
}

// Run creates or upgrades both schemas, and refuses newer ones. Nodes that start together take turns.
func Run(ctx context.Context, ledgerDB, journalDB *sqldb.DB, show Progress) error {
	unlock, err := ledgerDB.LockMigrations(ctx)
	if err != nil {
		return fmt.Errorf("wait for another node's migration: %w", err)
	}
	defer unlock()
	parts := []part{
		{ledgerDB, sqldb.Ledger, ledgerCopyVersion, ledgerSteps},
		{journalDB, sqldb.Journal, journalCopyVersion, journalSteps(ctx, ledgerDB)},
	}
	var old []part
	for _, p := range parts {
		stored, err := p.db.Version(ctx, p.schema)
		if err != nil {
			return err
		}
		if stored > 0 && stored <= p.copyVersion {
			old = append(old, p)
		}
	}
	for _, p := range parts {
		if err := p.db.MigrateTo(ctx, p.schema, p.copyVersion); err != nil {
			return err
		}
	}
	for _, p := range old {
		for _, s := range p.steps {
			if err := p.run(ctx, s, show); err != nil {
				return fmt.Errorf("upgrade the %s, while %s: %w", p.schema, s.name, err)
			}
		}
	}
	for _, p := range parts {
		if err := p.db.MigrateTo(ctx, p.schema, sqldb.Latest); err != nil {
			return err
		}
	}
	return nil
}
