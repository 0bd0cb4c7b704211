package testenv

// Sprung is closed once the request is held, or its reply lost. Unlike Await, it lets a test give up.
func (trap *Trap) Sprung() <-chan struct{} { return trap.sprung }
