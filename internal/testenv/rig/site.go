// Package rig sets up real stores, and nodes on top of them, for tests below the HTTP layer.
package rig

import (
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"hongbao/internal/current"
	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/pool"
	"hongbao/internal/pool/memory"
	"hongbao/internal/pool/redis"
	"hongbao/internal/sqldb"
	"hongbao/internal/testenv"
)

// The kinds of database, by the names of their dialects.
const (
	SQLite   = "sqlite"
	MariaDB  = "mysql"
	Postgres = "postgres"
)

// Site is the stores of one deployment, empty at first. SQLite comes with pools in memory, the others with Redis.
type Site struct {
	Kind        string
	URL         string // of the database, unless it is SQLite
	JournalPath string // if it is SQLite

	JournalDB, LedgerDB *sqldb.DB
	Journal             *journal.Journal
	Ledger              *ledger.Ledger
	Pools               pool.Store

	t       *testing.T
	skipped *atomic.Int64
}

// Each runs a test on every kind of database, in parallel.
func Each(t *testing.T, test func(*testing.T, *Site)) { on(t, test, SQLite, MariaDB, Postgres) }

// EachServer is Each without SQLite, for tests that need a proxy or several writers.
func EachServer(t *testing.T, test func(*testing.T, *Site)) { on(t, test, MariaDB, Postgres) }

func on(t *testing.T, test func(*testing.T, *Site), kinds ...string) {
	t.Parallel()
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, New(t, kind))
		})
	}
}

// New makes a site that lasts as long as the test.
func New(t *testing.T, kind string) *Site {
	t.Helper()
	s := &Site{Kind: kind, t: t, skipped: new(atomic.Int64)}
	switch kind {
	case SQLite:
		dir := t.TempDir()
		s.JournalPath, s.Pools = filepath.Join(dir, "journal.db"), memory.New()
		s.use(s.own(sqldb.OpenSQLite(t.Context(), s.JournalPath)), s.own(sqldb.OpenSQLite(t.Context(), filepath.Join(dir, "ledger.db"))))
	case MariaDB:
		s.connect(testenv.MariaDBURL(t))
	default:
		s.connect(testenv.PostgresURL(t))
	}
	if s.Pools == nil {
		s.UseRedis(testenv.RedisURL(t))
	}
	s.must(s.JournalDB.Migrate(t.Context(), sqldb.Journal))
	s.must(s.LedgerDB.Migrate(t.Context(), sqldb.Ledger))
	return s
}

// UseRedis moves the pools of later nodes to a Redis.
func (s *Site) UseRedis(url string) {
	client, err := redis.Connect(url)
	s.must(err)
	s.t.Cleanup(client.Close)
	s.Pools = redis.New(client, "hongbao:")
}

// Proxied is the same site, with its database reached through a new proxy.
func (s *Site) Proxied() (*Site, *testenv.Proxy) {
	proxy, far := testenv.NewProxy(s.t, s.URL), *s
	far.connect(proxy.URL())
	return &far, proxy
}

// Reader is a new view of the books, up to date.
func (s *Site) Reader() *current.Reader {
	s.t.Helper()
	reader := current.New(s.LedgerDB, s.Ledger, s.Journal)
	s.must(reader.Refresh(s.t.Context()))
	return reader
}

// Now is the clock of the site's nodes.
func (s *Site) Now() time.Time { return time.Now().Add(time.Duration(s.skipped.Load())) }

// Skip moves that clock forward.
func (s *Site) Skip(d time.Duration) { s.skipped.Add(int64(d)) }

func (s *Site) connect(url string) {
	db := s.own(sqldb.Open(s.t.Context(), url))
	s.URL = url
	s.use(db, db)
}

func (s *Site) use(journalDB, ledgerDB *sqldb.DB) {
	s.JournalDB, s.LedgerDB = journalDB, ledgerDB
	s.Journal, s.Ledger = journal.New(journalDB), ledger.New(ledgerDB, s.Now)
}

func (s *Site) own(db *sqldb.DB, err error) *sqldb.DB {
	s.must(err)
	s.t.Cleanup(func() { _ = db.Close() }) // fails for connections that the test broke
	return db
}

func (s *Site) must(err error) {
	s.t.Helper()
	testenv.Require(s.t, err)
}
