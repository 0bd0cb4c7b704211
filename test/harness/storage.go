package harness

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/redis/go-redis/v9"
	_ "modernc.org/sqlite" // registers "sqlite"

	"hongbao/internal/testenv"
)

// Stack is a combination of stores.
type Stack struct {
	Name     string
	database func(testing.TB) string // nil for the embedded stores
}

// The stacks that the product supports.
var (
	Embedded      = Stack{Name: "sqlite"}
	RedisMariaDB  = Stack{Name: "mariadb", database: testenv.MariaDBURL}
	RedisPostgres = Stack{Name: "postgres", database: testenv.PostgresURL}

	RedisStacks = []Stack{RedisMariaDB, RedisPostgres}
	Stacks      = []Stack{Embedded, RedisMariaDB, RedisPostgres}
)

// Storage is one test's own stores. Any number of nodes may be started on it.
type Storage struct {
	DataDir     string
	DatabaseURL string         // empty on the embedded stack
	Redis       *testenv.Redis // nil on the embedded stack
}

// Each runs test in parallel on each of the stacks, with empty stores.
func Each(t *testing.T, stacks []Stack, test func(*testing.T, *Storage)) {
	t.Helper()
	t.Parallel()
	for _, stack := range stacks {
		t.Run(stack.Name, func(t *testing.T) {
			t.Parallel()
			test(t, stack.New(t))
		})
	}
}

// New makes empty stores that last until the test ends.
func (s Stack) New(t testing.TB) *Storage {
	t.Helper()
	storage := &Storage{DataDir: filepath.Join(t.TempDir(), "data")}
	if s.database != nil {
		storage.DatabaseURL, storage.Redis = s.database(t), testenv.NewRedis(t)
	}
	return storage
}

// Command is a subcommand with the flags that name the ledger and the journal.
func (s *Storage) Command(subcommand string) Command {
	args := []string{subcommand, "--data-dir", s.DataDir}
	if s.DatabaseURL != "" {
		args = append(args, "--database-url", s.DatabaseURL)
	}
	return Command{Args: args}
}

// CheckBooks fails the test unless the audit passes.
func (s *Storage) CheckBooks(t testing.TB) {
	t.Helper()
	if audit := s.Command("audit").Run(t); audit.ExitCode() != 0 {
		t.Errorf("audit exited with %d:\n%s", audit.ExitCode(), audit.Output())
	}
}

// AlterLedger runs a statement behind the server's back. It must change a row.
func (s *Storage) AlterLedger(t testing.TB, statement string) {
	t.Helper()
	db, err := s.open("ledger.db")
	testenv.Require(t, err)
	defer db.Close()
	result, err := db.ExecContext(t.Context(), statement)
	testenv.Require(t, err)
	if changed, err := result.RowsAffected(); changed == 0 {
		t.Fatalf("%s changed no row (%v)", statement, err)
	}
}

func (s *Storage) open(embeddedFile string) (*sql.DB, error) {
	if s.DatabaseURL != "" {
		return testenv.OpenSQL(s.DatabaseURL)
	}
	return sql.Open("sqlite", filepath.Join(s.DataDir, embeddedFile)+"?_pragma=busy_timeout(10000)")
}

// TellRedis sends Redis one command, such as FLUSHALL or SAVE, and returns its reply.
func (s *Storage) TellRedis(t testing.TB, command ...any) any {
	t.Helper()
	client := redis.NewClient(&redis.Options{Addr: s.Redis.Addr()})
	defer client.Close()
	reply, err := client.Do(t.Context(), command...).Result()
	testenv.Require(t, err)
	return reply
}
