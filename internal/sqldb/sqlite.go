package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

var sqliteDialect = Dialect{
	Name:     "sqlite",
	NowMs:    "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
	ThenJoin: " CROSS JOIN ",

	goose: goose.DialectSQLite3,
	// Any error rolls the transaction back, so SQLite need not be able to undo the one statement.
	insert:        "INSERT OR FAIL",
	onConflict:    onConflictDoUpdate,
	concat:        "CAST(%s || %s AS BLOB)",
	incoming:      "excluded.%s",
	embedded:      true,
	statementRows: 64,
	classify: func(err error) errorKind {
		if failure, ok := errors.AsType[*sqlite.Error](err); ok {
			switch failure.Code() {
			case sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY, sqlite3.SQLITE_CONSTRAINT_UNIQUE:
				return duplicateKey
			case sqlite3.SQLITE_BUSY:
				return lockTimeout
			case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE,
				sqlite3.SQLITE_IOERR_FSYNC, sqlite3.SQLITE_IOERR_SHMSIZE:
				return diskFailure
			}
		}
		return otherError
	},
}

const (
	// With synchronous=NORMAL, a power cut could undo commits.
	sqliteWriter = "_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
		"&_pragma=fullfsync(ON)&_pragma=cache_size(-16000)&_pragma=temp_store(MEMORY)&_pragma=journal_size_limit(67108864)"
	sqliteReader  = "_pragma=busy_timeout(5000)&_pragma=query_only(ON)"
	sqliteReaders = 8
)

// fdatasync is as durable as fsync for a file's content, and spares a write of its times. Where it is missing, fsync stays.
var _, _ = sqlite.Fdatasync(true)

// OpenSQLite opens a database file, creating it so that only its owner can read it.
func OpenSQLite(ctx context.Context, path string) (*DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// Only a new file is opened here: closing one that SQLite has open would release its locks.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	open := func(settings string, connections int) *sql.DB {
		address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings}
		connector, _ := sqlite.NewConnector(address.String()) // it can fail only on the settings, which are constant
		handle := sql.OpenDB(keepingConnector{connector})
		handle.SetMaxOpenConns(connections)
		handle.SetMaxIdleConns(connections)
		return handle
	}
	db := &DB{
		Dialect:   &sqliteDialect,
		writer:    open(sqliteWriter, 1),
		reader:    open(sqliteReader, sqliteReaders),
		path:      path,
		writeTurn: make(chan struct{}, 1),
	}
	db.reader.SetConnMaxIdleTime(2 * time.Second)
	if err := db.writer.PingContext(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return db, nil
}

// Shrink gives back the memory that SQLite's page cache took during a burst.
func (db *DB) Shrink(ctx context.Context) {
	if db.embedded {
		_, _ = db.writer.ExecContext(ctx, "PRAGMA shrink_memory") // nothing depends on it
	}
}

// CopyTo writes a consistent copy of a SQLite database, without holding up its writers.
func (db *DB) CopyTo(ctx context.Context, path string) error {
	_, err := db.writer.ExecContext(ctx, "VACUUM INTO ?", path)
	return err
}
