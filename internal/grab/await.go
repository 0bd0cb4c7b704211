package grab

import (
	"time"

	"hongbao/internal/journal"
)

const (
	// reloadWait is how long after its start a reload is waited for. Then its packet is unavailable until it is done.
	reloadWait = 3 * time.Second
	leasePoll  = 25 * time.Millisecond
	// largeShares is the size from which a packet is loaded apart, so that small ones do not wait for it.
	largeShares = 20_000
)

// reload is one attempt to load a pool, shared by all the grabs that need it.
type reload struct {
	*tracked
	startedAt time.Time
	justSent  bool
	done      chan struct{}

	err    error
	gate   journal.Gate // not open: the pool is not needed
	leased bool         // another node is loading it
}

// startReload returns the packet's reload, starting one if none is under way. It returns nil if
// one has finished since the caller saw the given count, as its work would be thrown away.
func (e *Engine) startReload(t *tracked, seenReloads int, justSent bool) *reload {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.reload != nil || t.reloads != seenReloads {
		return t.reload
	}
	r, queue := &reload{tracked: t, startedAt: time.Now(), justSent: justSent, done: make(chan struct{}), gate: journal.Open}, e.loads
	if t.Count >= largeShares {
		queue = e.largeLoads
	}
	if err := queue.Add(t, r, 1); err != nil {
		r.err = err
		close(r.done)
	} else {
		t.reload = r
	}
	return r
}

func (r *reload) finish() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reloads++
	r.reload = nil
	close(r.done)
}

// awaitReloads sees the jobs that need a reload through it.
func (e *Engine) awaitReloads(jobs []*job) {
	type wait struct {
		*job
		on *reload
	}
	var waits []wait
	for _, j := range jobs {
		if j.need == needReload {
			j.need = needTake
			if r := e.startReload(j.tracked, j.seenReloads, false); r != nil {
				waits = append(waits, wait{j, r})
			}
		}
	}
	leased := false
	for _, w := range waits {
		switch r := w.on; {
		case !r.doneBy(w.deadline):
			w.need = needNothing
		case r.err != nil:
			w.need = w.afterFailure(needTake)
		case r.gate != journal.Open:
			w.need, w.gate = needLookUp, r.gate
		default:
			leased = leased || r.leased
		}
	}
	if leased {
		time.Sleep(leasePoll)
	}
}

func (r *reload) doneBy(deadline time.Time) bool {
	timeout := time.NewTimer(max(min(time.Until(deadline), reloadWait-time.Since(r.startedAt)), time.Millisecond))
	defer timeout.Stop()
	select {
	case <-r.done:
		return true
	case <-timeout.C:
		return false
	}
}
