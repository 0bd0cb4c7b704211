package recovery

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

var databaseFiles = []string{"ledger.db", "journal.db"}

// readDatabase returns the contents of an embedded database and of its log, by name.
func readDatabase(t *testing.T, dir, database string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, name := range []string{database, database + "-wal"} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if !os.IsNotExist(err) {
			testenv.Require(t, err)
			files[name] = string(content)
		}
	}
	return files
}

// replaceDatabase puts files in the place of an embedded database and its log.
func replaceDatabase(t *testing.T, dir, database string, files map[string]string) {
	t.Helper()
	for _, suffix := range []string{"", "-wal", "-shm"} {
		testenv.Require(t, os.RemoveAll(filepath.Join(dir, database+suffix)))
	}
	for name, content := range files {
		testenv.Require(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
}

// starts reports whether a command that serves comes to listen. One that exits instead must fail.
func starts(t *testing.T, process *harness.Process) bool {
	t.Helper()
	listens := func() bool { return strings.Contains(process.Stdout(), "listening on") }
	testenv.Eventually(t, "the node listens or exits", func() bool { return listens() || !process.Running() })
	if !listens() && process.ExitCode() == 0 {
		t.Fatalf("the node exited with 0:\n%s", process.Output())
	}
	return listens()
}

func wantNoStart(t *testing.T, command harness.Command, mentions ...string) {
	t.Helper()
	process := command.Start(t)
	if starts(t, process) {
		t.Fatalf("hongbao %v serves", command.Args)
	}
	wantMentions(t, process.Output(), mentions...)
}

func TestMissingEmptyOrForeignFileStopsTheStartAndChangesNothing(t *testing.T) {
	on(t, embedded, func(t *testing.T, s *site) {
		other := newSite(t, harness.Embedded.New(t))
		other.wantGrabs(client.Won, other.send(2), "zed")
		other.node.Stop()
		id, dir := s.send(5), s.storage.DataDir
		s.wantGrabs(client.Won, id, "bo", "cy")
		s.node.Kill() // the wins may still be in the journal

		for _, database := range databaseFiles {
			genuine := readDatabase(t, dir, database)
			missing, empty := map[string]string{}, map[string]string{database: ""}
			for _, impostor := range []map[string]string{missing, empty, readDatabase(t, other.storage.DataDir, database)} {
				replaceDatabase(t, dir, database, impostor)
				wantNoStart(t, s.node.Command, database)
				wantNoStart(t, s.node.Command, database) // the first try has not made it look right
			}
			replaceDatabase(t, dir, database, genuine)
		}

		s.node.Restart()
		s.wantGrabs(client.AlreadyWon, id, "bo", "cy")
		s.wantGrabs(client.Won, id, "di")
		s.wantTruth()
	})
}

// A copy of a live folder is the same: its files are from different moments.
func TestFileThatIsOlderThanTheOtherEndsInAHold(t *testing.T) {
	t.Parallel()
	for _, database := range databaseFiles {
		for ending, end := range map[string]func(*harness.Node){"stopped": (*harness.Node).Stop, "killed": kill} {
			t.Run(database+" "+ending, func(t *testing.T) {
				t.Parallel()
				s := newSite(t, harness.Embedded.New(t))
				id := s.send(9)
				s.wantGrabs(client.Won, id, "bo")
				s.deliver()
				older := readDatabase(t, s.storage.DataDir, database)
				s.wantGrabs(client.Won, id, "cy", "di")
				s.deliver()
				end(s.node)
				replaceDatabase(t, s.storage.DataDir, database, older)

				s.node.Restart()
				s.wantNoWinYet(id, "ed")
				wantRolledBack(t, s.node, id)
				s.recoverAll()
				s.wantGrabs(client.Won, id, "ed")
				s.wantTruth()
			})
		}
	}
}

func kill(node *harness.Node) { node.Kill() }
