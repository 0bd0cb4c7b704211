package harness

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hongbao/internal/testenv"
)

// Run runs a subcommand on the storage to its end.
func (s *Storage) Run(t testing.TB, subcommand string, args ...string) *Process {
	t.Helper()
	command := s.Command(subcommand)
	command.Args = append(command.Args, args...)
	return command.Run(t)
}

// Operate runs a subcommand that must succeed, and returns what it printed.
func (s *Storage) Operate(t testing.TB, subcommand string, args ...string) string {
	t.Helper()
	process := s.Run(t, subcommand, args...)
	if process.ExitCode() != 0 {
		t.Fatalf("%s exited with %d:\n%s", subcommand, process.ExitCode(), process.Output())
	}
	return process.Stdout()
}

// Backup writes a backup with the database's own tool, and returns its path. Nodes may be running.
func (s *Storage) Backup(t testing.TB) (file string) {
	t.Helper()
	file = filepath.Join(t.TempDir(), "backup")
	switch {
	case s.DatabaseURL == "":
		s.Operate(t, "backup", file)
	case s.isPostgres():
		runTool(t, "pg_dump", "--clean", "--if-exists", "--file="+file, s.DatabaseURL)
	default:
		s.runMariaDBTool(t, "mariadb-dump", "--single-transaction", "--hex-blob", "--result-file="+file)
	}
	return file
}

// Restore puts a backup in the place of the books. Only the embedded ones are then on hold.
func (s *Storage) Restore(t testing.TB, file string) {
	t.Helper()
	switch {
	case s.DatabaseURL == "":
		testenv.Require(t, os.RemoveAll(s.DataDir))
		s.Operate(t, "restore", file)
	case s.isPostgres():
		runTool(t, "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--single-transaction", "--file="+file, s.DatabaseURL)
	default:
		s.runMariaDBTool(t, "mariadb", "--execute=source "+file)
	}
}

// Clone loads a dump of the database into a new one. The clone shares the storage's Redis.
func (s *Storage) Clone(t testing.TB) *Storage {
	t.Helper()
	newDatabase := testenv.MariaDBURL
	if s.isPostgres() {
		newDatabase = testenv.PostgresURL
	}
	clone := &Storage{DataDir: t.TempDir(), DatabaseURL: newDatabase(t), Redis: s.Redis}
	clone.Restore(t, s.Backup(t))
	return clone
}

func (s *Storage) isPostgres() bool { return strings.HasPrefix(s.DatabaseURL, "postgres") }

func (s *Storage) runMariaDBTool(t testing.TB, name string, options ...string) {
	t.Helper()
	database, err := url.Parse(s.DatabaseURL)
	testenv.Require(t, err)
	password, _ := database.User.Password()
	args := []string{
		"--no-defaults", "--host=" + database.Hostname(), "--port=" + database.Port(),
		"--user=" + database.User.Username(), "--password=" + password, filepath.Base(database.Path),
	}
	runTool(t, name, append(args, options...)...)
}

func runTool(t testing.TB, name string, args ...string) {
	t.Helper()
	if output, err := exec.Command(Program(t, name), args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", name, err, output)
	}
}
