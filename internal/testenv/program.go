package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// ErrNotInstalled means that a server's program is not on this machine.
var ErrNotInstalled = errors.New("is not installed")

// findProgram returns the program that variable names, or else the first candidate that exists.
// A candidate is a name on PATH or an absolute pattern.
func findProgram(variable string, candidates ...string) (string, error) {
	if chosen := os.Getenv(variable); chosen != "" {
		path, err := exec.LookPath(chosen)
		if err != nil {
			return "", fmt.Errorf("%s: %w", variable, err)
		}
		return filepath.Abs(path)
	}
	for _, candidate := range candidates {
		if filepath.IsAbs(candidate) {
			if matches, _ := filepath.Glob(candidate); len(matches) > 0 {
				return slices.Max(matches), nil
			}
		} else if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s %w: run scripts/test, or set %s to its path", candidates[0], ErrNotInstalled, variable)
}

// findCompanion returns the tool of that name from the same installation as program.
func findCompanion(program, name string) string {
	if target, err := filepath.EvalSymlinks(program); err == nil {
		program = target
	}
	if path, err := exec.LookPath(filepath.Join(filepath.Dir(program), "..", "bin", name)); err == nil {
		return path
	}
	return name
}
