package settle

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
)

const (
	passInterval = 100 * time.Millisecond
	// While over busyPackets come up in each pass, passes are rarer unless a reader waits. A small packet
	// is then mostly settled once, rather than once for every few wins.
	busyPackets, busyInterval = 200, time.Second
	// restInterval keeps waiting readers from spinning the loop while nothing can be done for them.
	restInterval = 20 * time.Millisecond
	readerWait   = 250 * time.Millisecond
	storeTimeout = 30 * time.Second
)

// Config is what a settler needs besides its stores.
type Config struct {
	Log *slog.Logger
	// MaxBacklog is how many unsettled wins one packet may have before its grabs must wait.
	MaxBacklog int
	// Held, if set, reports whether refunds must wait for the operator.
	Held func() bool
	// Ended hears of each packet that can have no more wins. It must not block.
	Ended func(packet.Status)
}

// Settler runs settlement in the background.
type Settler struct {
	Config
	journal *journal.Journal
	ledger  *ledger.Ledger

	wake     chan struct{}
	next     atomic.Pointer[pass]
	overfull atomic.Pointer[map[packet.No]bool]

	settling  *batch.Isolator[packet.No, []journal.Row] // lives as long as Run
	closing   *batch.Isolator[packet.No, struct{}]      // lives as long as Sweep
	heldUsers batch.Suspects[string]                    // packets that pay these users go alone

	plan     planner
	bulk     sync.WaitGroup
	bulkBusy atomic.Int64 // the packet whose large backlog is being settled, or 0
}

// pass is one look at the journal. Those who wait for it joined before it looked.
type pass struct {
	wanted atomic.Bool
	done   chan struct{}
	behind map[packet.No]bool // had rows that the pass did not settle; nil if it could not tell
}

// New makes a settler, which does nothing until Run.
func New(j *journal.Journal, l *ledger.Ledger, config Config) *Settler {
	s := &Settler{Config: config, journal: j, ledger: l, wake: make(chan struct{}, 1), plan: planner{maxBacklog: config.MaxBacklog}}
	s.next.Store(&pass{done: make(chan struct{})})
	s.overfull.Store(&map[packet.No]bool{})
	return s
}

// Run settles until the context ends.
func (s *Settler) Run(ctx context.Context) {
	s.settling = s.isolateSettling(ctx)
	defer s.settling.Close()
	defer s.bulk.Wait()
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		case <-s.wake:
		}
		current := s.next.Swap(&pass{done: make(chan struct{})})
		settled := s.runPass(ctx, current)
		close(current.done)
		if settled == 0 && (current.behind == nil || len(current.behind) > 0) {
			time.Sleep(restInterval)
		}
		if timer.Reset(passInterval); settled > busyPackets {
			timer.Reset(busyInterval)
		}
	}
}

// runPass returns how many packets it caught up with.
func (s *Settler) runPass(ctx context.Context, current *pass) (settled int) {
	look, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	busy := packet.No(s.bulkBusy.Load())
	backlogs, err := s.journal.Backlogs(look)
	if err != nil {
		s.complain(ctx, err)
		return 0
	}
	current.behind = make(map[packet.No]bool, len(backlogs))
	overfull := map[packet.No]bool{}
	for _, backlog := range backlogs {
		current.behind[backlog.No] = true
		if backlog.Wins >= s.MaxBacklog {
			overfull[backlog.No] = true
		}
	}
	s.overfull.Store(&overfull)

	small, large := s.plan.choose(backlogs, busy, current.wanted.Load(), time.Now())
	for _, group := range small {
		done, err := s.settleSmall(ctx, group)
		for _, no := range done {
			delete(current.behind, no)
			s.plan.forget(no)
		}
		s.complain(ctx, err)
		settled += len(done)
	}
	if large.Wins > 0 {
		s.bulkBusy.Store(int64(large.No))
		s.bulk.Go(func() { s.settleLarge(ctx, large) })
	}
	return settled
}

// settleSmall settles small backlogs whole, and returns the packets that it caught up with.
func (s *Settler) settleSmall(ctx context.Context, nos []packet.No) ([]packet.No, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	const limit = 4 * smallWins // rows; far more than there were a moment ago
	rows, err := s.journal.Rows(ctx, nos, limit)
	if err != nil {
		return nil, err
	}
	done, err := s.settle(ctx, rows)
	if len(rows) == limit {
		return nil, err
	}
	return done, err
}

// settleLarge settles one part of a large backlog, beside the passes so that small ones do not wait for it.
func (s *Settler) settleLarge(ctx context.Context, backlog journal.Backlog) {
	work, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	rows, err := s.journal.Rows(work, []packet.No{backlog.No}, 1+backlog.Rows*bulkWins/backlog.Wins)
	var done []packet.No
	if err == nil {
		n := 0
		for wins := 0; n < len(rows) && wins < bulkWins; n++ {
			wins += rows[n].Count
		}
		done, err = s.settle(work, rows[:n])
	}
	s.complain(ctx, err)
	s.bulkBusy.Store(0)
	if len(done) > 0 {
		s.poke()
	}
}

// CatchUp waits briefly until the wins now in the journal are settled: those of the given packets
// or, with none given, all. It reports whether settlement is still behind.
func (s *Settler) CatchUp(ctx context.Context, nos ...packet.No) (settling bool) {
	timeout := time.NewTimer(readerWait)
	defer timeout.Stop()
	for {
		next := s.next.Load()
		next.wanted.Store(true)
		s.poke()
		select {
		case <-next.done:
			if next.caughtUp(nos) {
				return false
			}
		case <-timeout.C:
			return true
		case <-ctx.Done():
			return true
		}
	}
}

func (p *pass) caughtUp(nos []packet.No) bool {
	for _, no := range nos {
		if p.behind[no] {
			return false
		}
	}
	return p.behind != nil && (len(nos) > 0 || len(p.behind) == 0)
}

// Overfull reports whether a packet's backlog has reached its bound.
func (s *Settler) Overfull(no packet.No) bool { return (*s.overfull.Load())[no] }

func (s *Settler) poke() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Settler) complain(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		s.Log.Warn("settlement failed, and will be tried again", "error", err)
	}
}
