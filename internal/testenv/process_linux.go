package testenv

import (
	"os"
	"os/exec"
	"syscall"
)

// nobody is the user and group id that Linux reserves for processes without privileges.
const nobody = 65534

func dieWithParent(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
}

// withoutRoot returns attributes under which a process owns dir and is not root.
func withoutRoot(dir string) (*syscall.SysProcAttr, error) {
	if os.Geteuid() != 0 {
		return &syscall.SysProcAttr{}, nil
	}
	attributes := &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return attributes, os.Chown(dir, nobody, nobody)
}
