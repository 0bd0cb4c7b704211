package protocol

import (
	"testing"

	"hongbao/internal/sqldb"
	"hongbao/internal/testenv"
)

func onEachServer(t *testing.T, test func(t *testing.T, newDatabase func(testing.TB) string)) {
	t.Helper()
	t.Parallel()
	t.Run("mariadb", func(t *testing.T) { test(t, testenv.MariaDBURL) })
	t.Run("postgres", func(t *testing.T) { test(t, testenv.PostgresURL) })
}

func openServer(t *testing.T, address string) *sqldb.DB {
	t.Helper()
	db, err := sqldb.Open(t.Context(), address)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func mustWrite(t *testing.T, db *sqldb.DB, statement string) {
	t.Helper()
	must(t, db.Write(t.Context(), func(s sqldb.Session) error { return s.Exec(statement) }))
}

func TestReadsUseTransactionsOnlyOnceTheEndpointSplitsThem(t *testing.T) {
	onEachServer(t, func(t *testing.T, newDatabase func(testing.TB) string) {
		splitter := testenv.NewSplitter(t, newDatabase(t), newDatabase(t))
		splitter.Off.Store(true)
		db := openServer(t, splitter.URL)
		mustWrite(t, db, "CREATE TABLE only_on_primary (n INTEGER)")
		read := func(s sqldb.Session) error { return s.Scan("SELECT n FROM only_on_primary", nil, new(int)) }

		before := splitter.Transactions.Load()
		must(t, db.Probe(t.Context()))
		must(t, read(db.Read(t.Context())))
		if begun := splitter.Transactions.Load() - before; begun != 0 {
			t.Errorf("an ordinary server saw %d transactions", begun)
		}

		splitter.Off.Store(false)
		must(t, db.Probe(t.Context()))
		must(t, read(db.Read(t.Context())))
		must(t, db.Snapshot(t.Context(), read))
		must(t, db.Write(t.Context(), read))
	})
}

func TestWriteLeavesAConnectionThatHasBecomeReadOnly(t *testing.T) {
	onEachServer(t, func(t *testing.T, newDatabase func(testing.TB) string) {
		db := openServer(t, newDatabase(t))
		mustWrite(t, db, "CREATE TABLE numbers (n INTEGER)")
		demote := map[string]string{
			"mysql": "SET SESSION TRANSACTION READ ONLY", "postgres": "SET default_transaction_read_only = on",
		}[db.Name]
		// Nested transactions each have a connection of their own.
		var demoteSeveral func(left int) error
		demoteSeveral = func(left int) error {
			if left == 0 {
				return nil
			}
			return db.Write(t.Context(), func(s sqldb.Session) error {
				must(t, s.Exec(demote))
				return demoteSeveral(left - 1)
			})
		}
		must(t, demoteSeveral(4))

		mustWrite(t, db, "INSERT INTO numbers VALUES (1)")
	})
}
