// Package harness builds the hongbao binary and runs it on real stores, for tests that see it only
// from outside. A package that uses it calls testenv.Main from its TestMain.
package harness

import (
	"fmt"
	"io/fs"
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

var buildOnce = sync.OnceValues(build)

// WithoutRace, set in TestMain, leaves the race detector out of the binary.
var WithoutRace bool

// Binary returns the path of the binary. It has the race detector if the tests do.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := buildOnce()
	testenv.Require(t, err)
	return path
}

func build() (string, error) {
	dir, err := os.MkdirTemp("", "hongbao-binary-")
	if err != nil {
		return "", err
	}
	testenv.AtExit(func() { _ = os.RemoveAll(dir) })

	info, ok := debug.ReadBuildInfo()
	race := ok && !WithoutRace && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	path := filepath.Join(dir, "hongbao")
	output, err := exec.Command("go", "build", fmt.Sprintf("-race=%t", race), "-o", path, "hongbao/cmd/hongbao").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("build the binary: %w\n%s", err, output)
	}
	return path, dependOnSources()
}

// dependOnSources lists the binary's folders. go test notes what a test reads, and would otherwise
// report a cached pass after the server has changed.
func dependOnSources() error {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return fmt.Errorf("find the module: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(goMod)))
	for _, folder := range []string{"cmd", "internal"} {
		if err := filepath.WalkDir(filepath.Join(root, folder), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return err
		}
	}
	return nil
}
