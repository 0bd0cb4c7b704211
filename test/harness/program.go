package harness

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hongbao/internal/testenv"
)

// Program finds an installed program. Without it, the test is skipped, or fails in CI.
func Program(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	testenv.Require(t, fmt.Errorf("%s %w: run scripts/test", name, testenv.ErrNotInstalled))
	return ""
}

// Deploy is the path of a file in deploy/.
func Deploy(t testing.TB, name string) string {
	t.Helper()
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	testenv.Require(t, err)
	return filepath.Join(strings.TrimSpace(string(root)), "deploy", name)
}

// Port is a free loopback port.
func Port(t testing.TB) string {
	t.Helper()
	port, err := testenv.FreePort()
	testenv.Require(t, err)
	return port
}
