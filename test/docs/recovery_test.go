//go:build unix

package docs

import (
	"fmt"
	"net/url"
	"slices"
	"testing"

	"hongbao/internal/testenv"
)

func TestRecoveryGuideEndsInTheTrueBalances(t *testing.T) {
	t.Parallel()
	const setUp, recovery = "Set up a rehearsal", "Recover"
	restores := map[string]func(*testing.T) (swaps []string){
		"Restore the embedded databases": func(*testing.T) []string { return nil },
		"Restore MySQL or MariaDB":       ownMariaDB,
		"Restore PostgreSQL":             ownPostgres,
	}
	blocks := blocksOf(t, "docs/recovery.md")
	for _, b := range blocks {
		if b.language == "sh" && b.section != setUp && b.section != recovery && restores[b.section] == nil {
			t.Errorf("nothing runs the commands under %q", b.section)
		}
	}
	for section, database := range restores {
		t.Run(section, func(t *testing.T) {
			t.Parallel()
			needPrograms(t, "openssl")
			term := newTerminal(t)
			term.swaps = append(term.swaps, database(t)...)
			commands := slices.Concat(
				textsOf(blocks, setUp, "sh"), textsOf(blocks, section, "sh"), textsOf(blocks, recovery, "sh"))
			wantShown(t, term.run(commands...), textsOf(blocks, recovery, "text")...)
		})
	}
}

// ownMariaDB pairs the guide's database with one of the test's.
func ownMariaDB(t *testing.T) []string {
	needPrograms(t, "mariadb", "mariadb-dump")
	db, err := url.Parse(testenv.MariaDBURL(t))
	testenv.Require(t, err)
	password, _ := db.User.Password()
	name := db.Path[1:]
	return []string{
		"mysql://hongbao:secret@127.0.0.1:3306/hongbao", db.String(),
		"-h 127.0.0.1 -P 3306 -u hongbao -psecret",
		fmt.Sprintf("--no-defaults -h 127.0.0.1 -P %s -u %s -p%s", db.Port(), db.User.Username(), password),
		"DATABASE hongbao", "DATABASE " + name,
		"--hex-blob hongbao", "--hex-blob " + name,
		"$login hongbao", "$login " + name,
	}
}

// ownPostgres pairs the guide's database with one of the test's.
func ownPostgres(t *testing.T) []string {
	needPrograms(t, "psql", "pg_dump", "pg_restore")
	return []string{"postgres://hongbao:secret@127.0.0.1:5432/hongbao", testenv.PostgresURL(t)}
}
