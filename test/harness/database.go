package harness

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hongbao/internal/journal"
	"hongbao/internal/packet"
	"hongbao/internal/testenv"
)

// OwnDatabase gives the storage a database server that the test may stop or reconfigure.
func (s *Storage) OwnDatabase(t testing.TB, start func() (*testenv.SQL, error)) *testenv.SQL {
	t.Helper()
	server, err := start()
	testenv.Require(t, err)
	t.Cleanup(server.Stop)
	s.DatabaseURL, err = server.NewDatabase()
	testenv.Require(t, err)
	return server
}

// OwnMariaDB is OwnDatabase with options that MariaDB takes only when it starts. It sets a variable,
// so the test cannot be parallel.
func (s *Storage) OwnMariaDB(t testing.TB, options ...string) {
	t.Helper()
	const variable = "HONGBAO_TEST_MARIADB"
	program, wrapper := os.Getenv(variable), filepath.Join(t.TempDir(), "mariadbd")
	if program == "" {
		program = Program(t, "mariadbd")
	}
	script := fmt.Appendf(nil, "#!/bin/sh\nexec '%s' \"$@\" '%s'\n", program, strings.Join(options, "' '"))
	testenv.Require(t, os.WriteFile(wrapper, script, 0o700))
	t.Setenv(variable, wrapper)
	s.OwnDatabase(t, testenv.StartMariaDB)
}

// Ledger connects to the ledger's database until the test ends.
func (s *Storage) Ledger(t testing.TB) *sql.DB {
	t.Helper()
	db, err := s.open("ledger.db")
	testenv.Require(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// TellDatabase runs statements on the ledger's database.
func (s *Storage) TellDatabase(t testing.TB, statements ...string) {
	t.Helper()
	execAll(t, s.Ledger(t), statements)
}

// TellJournal runs statements on the journal's database.
func (s *Storage) TellJournal(t testing.TB, statements ...string) {
	t.Helper()
	db, err := s.open("journal.db")
	testenv.Require(t, err)
	defer db.Close()
	execAll(t, db, statements)
}

func execAll(t testing.TB, db *sql.DB, statements []string) {
	t.Helper()
	for _, statement := range statements {
		_, err := db.ExecContext(t.Context(), statement)
		testenv.Require(t, err)
	}
}

// ForgeWins appends wins to the journal that no pool gave. The packet must be in CNY, and funded from a wallet.
func (s *Storage) ForgeWins(t testing.TB, packetID string, wins ...packet.Win) {
	t.Helper()
	db, err := s.open("journal.db")
	testenv.Require(t, err)
	defer db.Close()
	placeholder := "?"
	if s.isPostgres() {
		placeholder = "$1"
	}
	no, _ := packet.ID(packetID).No()
	winnings := []packet.Winnings{{No: no, Currency: "CNY", ToWallet: true, Wins: wins}}
	insert := fmt.Sprintf("INSERT INTO hb_journal (id, wins) VALUES (%d, %s)", journal.NewWriter()+1, placeholder)
	_, err = db.ExecContext(t.Context(), insert, packet.PackWinnings(winnings))
	testenv.Require(t, err)
}
