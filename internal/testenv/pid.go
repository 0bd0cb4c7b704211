package testenv

// Pid is the id of the process.
func (p *Process) Pid() int { return p.cmd.Process.Pid }
