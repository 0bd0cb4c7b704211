package grab

import (
	"slices"
	"sync"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/journal"
)

const maxFailures = 2

// need is what a job needs next.
type need int

const (
	needTake need = iota
	needReload
	needLookUp
	needNothing
)

// result is how a job's last step ended.
type result int

const (
	stepDone    result = iota
	stepFailed         // a store returned an error
	poolStale          // the pool is missing, or of an epoch that the journal no longer accepts
	poolLoading        // this node is loading the pool, so a take would be wasted
	gateClosed         // the packet is sealed or paused, as job.gate says
	gaveUp             // there is no time or no room for the job
)

// job is the grabs of one call that go the same way on one packet.
type job struct {
	packet   *tracked
	grabs    []*Grab // those that are unanswered
	deadline time.Time
	turn     *sync.WaitGroup

	need        need
	gate        journal.Gate // set if the fence sent it to look up
	seenReloads int          // the packet's count of reloads before the last take
	stales      int
	failures    int
}

// jobGroup is one packet's jobs in a batch.
type jobGroup = batch.Group[*tracked, *job]

// advance decides what a job needs after a step. Nothing else changes its need.
func (j *job) advance(last result) {
	j.grabs = slices.DeleteFunc(j.grabs, func(g *Grab) bool { return g.Outcome != "" })
	if len(j.grabs) == 0 {
		j.need = needNothing
		return
	}
	switch last {
	case stepDone: // the pool is loaded, or a look-up found the packet open after all
		j.need = needTake
	case stepFailed: // allow for a connection that broke, but keep no crowd waiting on a store that is down
		j.failures++
		if j.failures > maxFailures {
			j.need = needNothing
		} else if j.need == needReload {
			j.need = needTake
		}
	case poolStale: // take once more before each reload, since another node may just have finished one
		j.stales++
		if j.stales%2 == 0 {
			j.need = needReload
		}
	case poolLoading:
		j.need = needReload
	case gateClosed:
		j.need = needLookUp
	case gaveUp:
		j.need = needNothing
	}
}

// queueIn gives the job to a queue, whose worker hands it back.
func (j *job) queueIn(queue *batch.Queue[*tracked, *job]) {
	j.turn.Add(1)
	if err := queue.Add(j.packet, j, len(j.grabs)); err != nil {
		j.handBack(gaveUp)
	}
}

// handBack ends a step that ran in a queue, and returns the job to its caller.
func (j *job) handBack(last result) {
	j.advance(last)
	j.turn.Done()
}

type route struct {
	packet *tracked
	need   need
}

// jobSet is a call's grabs, gathered into one job for each packet and need.
type jobSet struct {
	all     []*job
	turn    sync.WaitGroup
	current *job
	byRoute map[route]*job // made only for a call with several jobs

	// With these, a single grab costs one allocation.
	first    job
	onlyJob  [1]*job
	onlyGrab [1]*Grab
}

// with adds a grab, the first of at most so many more. The set may be nil.
func (s *jobSet) with(way route, g *Grab, atMost int) *jobSet {
	switch {
	case s == nil:
		s = &jobSet{}
		s.first = job{packet: way.packet, need: way.need, grabs: slices.Grow(s.onlyGrab[:0], atMost)}
		s.current = &s.first
		s.all = append(s.onlyJob[:0], s.current)
	case way != route{s.current.packet, s.current.need}:
		if s.byRoute == nil {
			s.byRoute = map[route]*job{{s.first.packet, s.first.need}: &s.first}
		}
		s.current = s.byRoute[way]
		if s.current == nil {
			s.current = &job{packet: way.packet, need: way.need}
			s.byRoute[way] = s.current
			s.all = append(s.all, s.current)
		}
	}
	s.current.grabs = append(s.current.grabs, g)
	return s
}
