//go:build !linux

package testenv

import (
	"os/exec"
	"syscall"
)

// dieWithParent has no equivalent outside Linux, where a test process that crashes leaves its servers running.
func dieWithParent(*exec.Cmd) {}

// withoutRoot changes nothing outside Linux, where tests are not expected to run as root.
func withoutRoot(string) (*syscall.SysProcAttr, error) { return &syscall.SysProcAttr{}, nil }
