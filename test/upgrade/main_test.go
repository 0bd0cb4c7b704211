// Package upgrade writes data with the release before, built from the git history, and opens it with this one.
package upgrade

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

const formerCommit = "5229eea"

func TestMain(m *testing.M) {
	harness.FullSpeed = true
	// The tests mostly wait, so more than one to a core may run.
	if err := flag.Set("test.parallel", "4"); err != nil {
		log.Fatal(err)
	}
	testenv.Main(m)
}

var formerBinary = sync.OnceValues(func() (string, error) {
	dir, err := os.MkdirTemp("", "hongbao-former-")
	if err != nil {
		return "", err
	}
	testenv.AtExit(func() { _ = os.RemoveAll(dir) })
	const script = `git -C ../.. archive -o "$1/source.tar" "$2" && cd "$1" && tar -xf source.tar &&
		CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags=-s -o hongbao ./cmd/hongbao`
	if output, err := exec.Command("sh", "-c", script, "sh", dir, formerCommit).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s, which needs the full git history: %w\n%s", formerCommit, err, output)
	}
	return filepath.Join(dir, "hongbao"), nil
})

// former is a command as the release before runs it.
func former(t *testing.T, command harness.Command, args ...string) *exec.Cmd {
	t.Helper()
	binary, err := formerBinary()
	testenv.Require(t, err)
	cmd := exec.Command(binary, slices.Concat(command.Args, args)...)
	cmd.Env = append(harness.Environ(), command.Env...)
	return cmd
}

func spawn(t *testing.T, cmd *exec.Cmd) *testenv.Process {
	t.Helper()
	process, err := testenv.Spawn(cmd)
	testenv.Require(t, err)
	t.Cleanup(process.Kill)
	return process
}

var serveFlags = []string{"--currencies", "CNY:2,USD:2"}

// serveFormer starts a node of the release before.
func serveFormer(t *testing.T, storage *harness.Storage) (_ *testenv.Process, url string) {
	t.Helper()
	command := storage.ServeCommand(t, serveFlags...)
	url = "http://" + command.Args[slices.Index(command.Args, "--listen")+1]
	process := spawn(t, former(t, command))
	api := client.New(url, harness.APIKey, client.WithoutRetries())
	testenv.Eventually(t, "the former release answers", func() bool {
		want(t, "the former release runs", process.Running(), true)
		_, err := api.Settings(t.Context())
		return err == nil
	})
	return process, url
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Fatalf("%s: got %+v, want %+v", what, got, wanted)
	}
}
