package settle

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"hongbao/internal/packet"
)

const (
	passInterval = 100 * time.Millisecond
	// restInterval keeps those who wait from spinning the loop while nothing can be done for them.
	restInterval = 20 * time.Millisecond
	// catchUpWait outlasts the locks of a node that hangs.
	catchUpWait = 6 * time.Second
)

// pass is one look at the journal. Those who wait for it joined before it looked.
type pass struct {
	wantsAll bool
	wanted   map[packet.No]bool
	done     chan struct{}
	behind   map[packet.No]bool // had wins that the pass did not settle; nil if it could not tell
}

func (p *pass) wants(no packet.No) bool { return p.wantsAll || p.wanted[no] }

// left picks out the packets that the pass did not catch up with.
func (p *pass) left(nos []packet.No) []packet.No {
	return slices.DeleteFunc(slices.Clone(nos), func(no packet.No) bool { return p.behind != nil && !p.behind[no] })
}

// passes hands the next pass to those who wait for it, and then to the loop.
type passes struct {
	wake chan struct{}
	mu   sync.Mutex
	next *pass
}

func newPass() *pass { return &pass{wanted: map[packet.No]bool{}, done: make(chan struct{})} }

func newPasses() *passes { return &passes{wake: make(chan struct{}, 1), next: newPass()} }

func (p *passes) take() *pass {
	p.mu.Lock()
	defer p.mu.Unlock()
	taken := p.next
	p.next = newPass()
	return taken
}

// await asks for a pass at once over some packets or, with none, all. It returns nil if the context ends first.
func (p *passes) await(ctx context.Context, nos []packet.No) *pass {
	p.mu.Lock()
	next := p.next
	next.wantsAll = next.wantsAll || len(nos) == 0
	for _, no := range nos {
		next.wanted[no] = true
	}
	p.mu.Unlock()
	select {
	case p.wake <- struct{}{}:
	default:
	}
	select {
	case <-next.done:
		return next
	case <-ctx.Done():
		return nil
	}
}

// Run settles until the context ends.
func (s *Settler) Run(ctx context.Context) {
	ticks := time.Tick(passInterval)
	for ctx.Err() == nil {
		current := s.passes.take()
		work, cancel := context.WithTimeout(ctx, storeTimeout)
		isStuck, err := s.runPass(work, current)
		cancel()
		close(current.done)
		s.complain(ctx, err)
		if isStuck || err != nil {
			time.Sleep(restInterval)
		}
		select {
		case <-ctx.Done():
		case <-ticks:
		case <-s.passes.wake:
		}
	}
}

// CatchUp waits until the wins now in the journal are settled: those of the given packets or, with none given, all.
// It reports whether it gave up, which it does only if a store or a node is not well.
func (s *Settler) CatchUp(ctx context.Context, nos ...packet.No) (settling bool) {
	ctx, cancel := context.WithTimeout(ctx, catchUpWait)
	defer cancel()
	for {
		done := s.passes.await(ctx, nos)
		if done == nil {
			return true
		}
		if done.behind == nil {
			continue
		}
		if len(nos) == 0 {
			nos = slices.Collect(maps.Keys(done.behind))
		}
		if nos = done.left(nos); len(nos) == 0 {
			return false
		}
	}
}
