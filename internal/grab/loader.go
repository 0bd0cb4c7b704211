package grab

import (
	"context"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/journal"
	"hongbao/internal/sqldb"
)

const (
	// reloadWait is how long after its start a reload is waited for. Then its packet is unavailable until it is done.
	reloadWait = 3 * time.Second
	leasePoll  = 25 * time.Millisecond
	// largeShares is the size from which a packet is loaded apart, so that small ones do not wait for it.
	largeShares = 20_000
)

// poolLoader builds pools: at first, after they were lost, and to give back slots that were taken but never won.
type poolLoader struct {
	Config
	chores context.Context
	cache  *packetCache

	small, large *batch.Queue[*tracked, *reload]
	held         *batch.Isolator[*tracked, *reload]
	lostChecks   *batch.Queue[*tracked, soldOut]
}

// newPoolLoader starts a loader. Large packets, and those whose fence is held, are loaded one by one.
func newPoolLoader(chores context.Context, config Config, cache *packetCache) *poolLoader {
	l := &poolLoader{Config: config, chores: chores, cache: cache}
	alone := choreLimits
	alone.Workers = 3
	alone.BatchKeys = 1
	l.held = batch.NewIsolator(batch.Isolation[*tracked, *reload]{
		Limits:       alone,
		OneKeyCauses: sqldb.IsLockTimeout,
		Alone:        l.reloadBatch,
		Refuse: func(r *reload, err error) {
			r.err = err
			r.finish()
		},
	})
	load := func(groups []batch.Group[*tracked, *reload]) { l.held.Run(groups, l.reloadBatch) }
	l.small = batch.NewQueue(choreLimits, load)
	l.large = batch.NewQueue(alone, load)
	l.lostChecks = batch.NewQueue(choreLimits, l.checkLostBatch)
	return l
}

func (l *poolLoader) close() {
	l.lostChecks.Close()
	l.small.Close()
	l.large.Close()
	l.held.Close()
}

func (l *poolLoader) stopped() bool { return l.chores.Err() != nil }

// reload is one attempt to load a pool, shared by all the grabs that need it.
type reload struct {
	packet    *tracked
	startedAt time.Time
	justSent  bool
	done      chan struct{}

	err    error
	gate   journal.Gate // not open: the pool is not needed
	leased bool         // another node is loading it
}

// start returns the packet's reload, starting one if none is under way. It returns nil if
// one has finished since the caller saw the given count, as its work would be thrown away.
func (l *poolLoader) start(t *tracked, seenReloads int, justSent bool) *reload {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.reload != nil || t.reloads != seenReloads {
		return t.reload
	}
	r := &reload{packet: t, startedAt: time.Now(), justSent: justSent, done: make(chan struct{}), gate: journal.Open}
	queue := l.small
	if t.Count >= largeShares {
		queue = l.large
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
	r.packet.mu.Lock()
	defer r.packet.mu.Unlock()
	r.packet.reloads++
	r.packet.reload = nil
	close(r.done)
}

// await sees the jobs that need a reload through it.
func (l *poolLoader) await(jobs []*job) {
	type wait struct {
		job    *job
		reload *reload
	}
	var waits []wait // all reloads are started before any is waited for
	for _, j := range jobs {
		if j.need == needReload {
			waits = append(waits, wait{j, l.start(j.packet, j.seenReloads, false)})
		}
	}
	leased := false
	for _, w := range waits {
		switch j, r := w.job, w.reload; {
		case r == nil:
			j.advance(stepDone)
		case !r.doneBy(j.deadline):
			j.advance(gaveUp)
		case r.err != nil:
			j.advance(stepFailed)
		case r.gate != journal.Open:
			j.gate = r.gate
			j.advance(gateClosed)
		default:
			leased = leased || r.leased
			j.advance(stepDone)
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
