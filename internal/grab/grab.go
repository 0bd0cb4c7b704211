package grab

import (
	"context"
	"sync"
	"time"

	"hongbao/internal/journal"
	"hongbao/internal/packet"
	"hongbao/internal/pool"
)

const (
	// patience bounds the loop of takes and reloads behind one request.
	patience    = 5 * time.Second
	maxFailures = 2
)

// Grab is one user's try at one packet, and then its result.
type Grab struct {
	PacketID packet.ID
	packet.Claimant
	packet.Terms

	Outcome   packet.Outcome // empty until it is answered
	Slot      int            // if the outcome holds a claim
	Amount    int64          // if the outcome holds a claim
	Remaining int            // if it was won

	// freshIn is the epoch in which this very grab got a free slot. If the append has to be repeated,
	// the pool calls that slot an earlier one, yet to the user it is news.
	freshIn pool.Epoch
}

// need is what a job needs next.
type need int

const (
	needTake need = iota
	needReload
	needLookUp
	needNothing
)

// job is the grabs of one call that go the same way on one packet.
type job struct {
	*tracked
	grabs    []*Grab
	deadline time.Time
	turn     *sync.WaitGroup

	need        need
	gate        journal.Gate // set if the fence sent it to look up
	seenReloads int          // the packet's count of reloads before the last take
	stales      int
	failures    int
}

// Grab answers every grab that has no outcome yet, of at most MaxGrabs. A win is on disk before it is answered.
// The only error is a MisfitError.
func (e *Engine) Grab(ctx context.Context, grabs []Grab) error {
	jobs, err := e.applyRules(ctx, grabs)
	if err != nil {
		return err
	}
	if len(jobs) > 0 {
		e.run(jobs)
	}
	for i := range grabs {
		if grabs[i].Outcome == "" {
			grabs[i].Outcome = packet.Unavailable
		}
	}
	return nil
}

// run sees jobs through takes, reloads and look-ups, until they are answered or patience runs out.
func (e *Engine) run(jobs []*job) {
	var turn sync.WaitGroup
	deadline := time.Now().Add(patience)
	for len(jobs) > 0 {
		for _, j := range jobs {
			j.turn, j.deadline = &turn, deadline
			e.dispatch(j)
		}
		turn.Wait()
		e.awaitReloads(jobs)
		unfinished := jobs[:0]
		for _, j := range jobs {
			if j.need != needNothing && time.Now().Before(deadline) {
				unfinished = append(unfinished, j)
			}
		}
		jobs = unfinished
	}
}

func (e *Engine) dispatch(j *job) {
	queue := e.takes
	switch {
	case j.need == needLookUp:
		queue = e.lookups
	case j.need == needReload:
		return
	case e.Overfull(j.No):
		j.need = needNothing
		return
	case j.joinsReload():
		j.need = needReload
		return
	case j.contended.Load():
		queue = e.soloTakes
	}
	j.turn.Add(1)
	if queue.Add(j.tracked, j, len(j.grabs)) != nil {
		j.finish(needNothing)
	}
}

// joinsReload reports whether a take would be wasted, because this node is loading the pool.
func (j *job) joinsReload() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.seenReloads = j.reloads
	return j.reload != nil
}

// finish hands the job back to its caller, with the grabs that are still unanswered.
func (j *job) finish(next need) {
	open := j.grabs[:0]
	for _, g := range j.grabs {
		if g.Outcome == "" {
			open = append(open, g)
		}
	}
	if j.grabs, j.need = open, next; len(open) == 0 {
		j.need = needNothing
	}
	j.turn.Done()
}

// afterFailure allows for a connection that broke, without keeping a crowd waiting on a store that is down.
func (j *job) afterFailure(again need) need {
	if j.failures++; j.failures > maxFailures {
		return needNothing
	}
	return again
}

// afterStale tries another take before a reload, since another node may just have finished one.
func (j *job) afterStale() need {
	if j.stales++; j.stales%2 == 1 {
		return needTake
	}
	return needReload
}
