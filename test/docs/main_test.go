//go:build unix

// Package docs runs the examples, the documentation's commands and a generated client against the built binary.
package docs

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"hongbao/internal/testenv"
)

const root = "../.."

func TestMain(m *testing.M) {
	// The tests mostly wait, so more than one to a core may run.
	if err := flag.Set("test.parallel", "6"); err != nil {
		log.Fatal(err)
	}
	testenv.Main(m)
}

func needPrograms(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			testenv.Require(t, fmt.Errorf("%s %w", name, testenv.ErrNotInstalled))
		}
	}
}

func freeAddress(t *testing.T) string {
	t.Helper()
	port, err := testenv.FreePort()
	testenv.Require(t, err)
	return "127.0.0.1:" + port
}

// environment has none of the caller's HONGBAO_ variables. What go builds in it has the race detector if the tests do.
func environment(extra ...string) []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "HONGBAO_") })
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		env = append(env, "GOFLAGS=-race "+os.Getenv("GOFLAGS"), "GORACE=halt_on_error=1 atexit_sleep_ms=0")
	}
	return slices.Concat(env, []string{"no_proxy=127.0.0.1," + os.Getenv("no_proxy")}, extra)
}

var buildExamples = sync.OnceValues(func() (string, error) {
	dir, err := os.MkdirTemp("", "hongbao-examples-")
	if err != nil {
		return "", err
	}
	testenv.AtExit(func() { _ = os.RemoveAll(dir) })
	build := exec.Command("go", "build", "-o", dir, "hongbao/examples/...")
	build.Env = environment()
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the examples: %w\n%s", err, output)
	}
	return dir, nil
})

func exampleBinary(t *testing.T, name string) string {
	t.Helper()
	_, err := os.ReadDir(filepath.Join(root, "examples", name)) // or go test would report a cached pass after a change
	testenv.Require(t, err)
	dir, err := buildExamples()
	testenv.Require(t, err)
	return filepath.Join(dir, name)
}

func startExample(t *testing.T, name, dir string, env ...string) *testenv.Process {
	t.Helper()
	cmd := exec.Command(exampleBinary(t, name))
	cmd.Dir, cmd.Env, cmd.Stderr = dir, environment(env...), t.Output()
	process, err := testenv.Spawn(cmd)
	testenv.Require(t, err)
	t.Cleanup(process.Kill)
	return process
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	cmd.Stderr = t.Output()
	text, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, text)
	}
	return strings.TrimSpace(string(text))
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Fatalf("%s: got %v, want %v", what, got, wanted)
	}
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
