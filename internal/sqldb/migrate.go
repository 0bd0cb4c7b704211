package sqldb

import (
	"context"
	"database/sql/driver"
	"embed"
	"fmt"
	"io/fs"
	"math"
	"time"

	"github.com/pressly/goose/v3"

	"hongbao/internal/clock"
)

//go:embed migrations
var migrations embed.FS

// Schema is a set of tables with its own version. The two may share a database.
type Schema string

// The schemas.
const (
	Ledger  Schema = "ledger"
	Journal Schema = "journal"
)

// Latest stands for this program's version of a schema.
const Latest = math.MaxInt64

// Migrate creates a schema in an empty database. One that holds data needs package upgrade, which also copies rows.
func (db *DB) Migrate(ctx context.Context, schema Schema) error {
	return db.MigrateTo(ctx, schema, Latest)
}

// MigrateTo brings a schema up to a version, unless it is there or past it. It needs LockMigrations.
func (db *DB) MigrateTo(ctx context.Context, schema Schema, version int64) error {
	const tries = 10 // a node that still runs may hold a table for a moment
	for try := 1; ; try++ {
		provider, stored, known, err := db.versions(ctx, schema)
		if err != nil || stored >= min(version, known) {
			return err
		}
		if _, err = provider.UpTo(ctx, version); err == nil {
			return nil
		}
		if kind := db.classify(err); try == tries || kind != lockTimeout && kind != deadlock {
			return fmt.Errorf("migrate the %s schema: %w", schema, err)
		}
	}
}

// Version is a schema's stored version, and 0 if it was never made. It refuses one that is newer than this program.
func (db *DB) Version(ctx context.Context, schema Schema) (int64, error) {
	_, stored, _, err := db.versions(ctx, schema)
	return stored, err
}

// CheckSchema refuses a schema that is not at this program's version. It writes nothing.
func (db *DB) CheckSchema(ctx context.Context, schema Schema) error {
	if err := db.Read(ctx).Exec("SELECT 1 FROM " + schema.versionTable() + " WHERE 1 = 0"); err != nil {
		return fmt.Errorf("this database holds no Hongbao %s: %w", schema, err)
	}
	_, stored, known, err := db.versions(ctx, schema)
	if err == nil && stored < known {
		return fmt.Errorf("the %s schema is at version %d, and this program needs %d: run `hongbao migrate`", schema, stored, known)
	}
	return err
}

func (s Schema) versionTable() string { return "hb_" + string(s) + "_version" }

func (db *DB) versions(ctx context.Context, schema Schema) (provider *goose.Provider, stored, known int64, err error) {
	files, err := fs.Sub(migrations, "migrations/"+db.Name+"/"+string(schema))
	if err != nil {
		return nil, 0, 0, err
	}
	provider, err = goose.NewProvider(db.goose, db.writer, files, goose.WithTableName(schema.versionTable()))
	if err != nil {
		return nil, 0, 0, err
	}
	if stored, known, err = provider.GetVersions(ctx); err != nil {
		return nil, 0, 0, fmt.Errorf("read the version of the %s schema: %w", schema, err)
	}
	if stored > known {
		err = fmt.Errorf("the %s schema is at version %d, newer than the %d that this program knows: upgrade hongbao", schema, stored, known)
	}
	return provider, stored, known, err
}

// LockMigrations makes nodes that start together migrate one after the other.
func (db *DB) LockMigrations(ctx context.Context) (unlock func(), err error) {
	if db.embedded {
		return func() {}, nil // the data folder is locked
	}
	holder, err := db.writer.Conn(ctx)
	if err != nil {
		return nil, err
	}
	// Reporting the connection as bad closes it, and that releases the lock.
	hangUp := func() { _ = holder.Raw(func(any) error { return driver.ErrBadConn }) }
	for locked := 0; ; time.Sleep(50 * time.Millisecond) {
		if err := holder.QueryRowContext(ctx, db.lockMigrations).Scan(&locked); err != nil {
			hangUp()
			return nil, err
		}
		if locked == 1 {
			break
		}
	}
	keepAlive, stop := context.WithCancel(ctx)
	go func() {
		defer hangUp()
		for holder.PingContext(keepAlive) == nil {
			clock.Sleep(keepAlive, time.Second)
		}
	}()
	return stop, nil
}
