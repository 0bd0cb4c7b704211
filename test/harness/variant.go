package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"hongbao/internal/testenv"
)

// Edit replaces a text that a file holds exactly once. File is relative to the module.
type Edit struct{ File, Old, New string }

// Variant returns a function that builds a program on first use, without the race detector. The edits,
// one to a file, exist only in that build, so the product needs no hooks for tests.
func Variant(program string, edits ...Edit) func() (path string, err error) {
	return sync.OnceValues(func() (string, error) {
		dir, err := os.MkdirTemp("", "hongbao-variant-")
		if err != nil {
			return "", err
		}
		testenv.AtExit(func() { _ = os.RemoveAll(dir) })
		overlay, path := filepath.Join(dir, "overlay.json"), filepath.Join(dir, filepath.Base(program))
		if err := writeOverlay(overlay, edits); err != nil {
			return "", err
		}
		output, err := exec.Command("go", "build", "-race=false", "-ldflags=-s", "-overlay", overlay, "-o", path, program).CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("build %s: %w\n%s", program, err, output)
		}
		return path, dependOnSources()
	})
}

func writeOverlay(path string, edits []Edit) error {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return fmt.Errorf("find the module: %w", err)
	}
	replace := map[string]string{}
	for i, edit := range edits {
		original := filepath.Join(strings.TrimSpace(string(root)), edit.File)
		source, err := os.ReadFile(original)
		if err != nil {
			return err
		}
		if n := strings.Count(string(source), edit.Old); n != 1 {
			return fmt.Errorf("%s holds %q %d times, not once", edit.File, edit.Old, n)
		}
		replace[original] = fmt.Sprintf("%s.%d.go", path, i)
		if err := os.WriteFile(replace[original], []byte(strings.Replace(string(source), edit.Old, edit.New, 1)), 0o600); err != nil {
			return err
		}
	}
	text, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}
