package timeline

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"hongbao/internal/clock"
)

const (
	// A commit is on the board within publishDelay, and a transaction knows the board as of freshness ago.
	// No failover is quicker than the two together. A busy node publishes often enough that no transaction waits.
	publishDelay, freshness = 10 * time.Millisecond, 40 * time.Millisecond
	// Wallets work while the board is down, so a transaction waits only briefly for it, and then not again for a while.
	boardTimeout, boardRest = 250 * time.Millisecond, time.Second
)

// exchanger decides when a witness visits the board.
type exchanger struct {
	witness *Witness
	board   Board
	changed chan struct{}

	visiting   sync.Mutex
	freshUntil atomic.Pointer[time.Time]
	failing    bool
}

func newExchanger(w *Witness, board Board) *exchanger {
	return &exchanger{witness: w, board: board, changed: make(chan struct{}, 1)}
}

func (e *exchanger) isFresh() bool {
	until := e.freshUntil.Load()
	return e.board == nil || until != nil && time.Now().Before(*until)
}

// catchUp visits the board, unless that was done a moment ago.
func (e *exchanger) catchUp(ctx context.Context) {
	if !e.isFresh() {
		e.visit(ctx, false)
	}
}

func (e *exchanger) visit(ctx context.Context, hasNews bool) {
	e.visiting.Lock()
	defer e.visiting.Unlock()
	if e.board == nil || e.isFresh() && (!hasNews || e.failing) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), boardTimeout)
	defer cancel()
	until := time.Now().Add(freshness)
	e.failing = e.witness.exchange(ctx, e.board) != nil
	if e.failing {
		until = time.Now().Add(boardRest)
	}
	e.freshUntil.Store(&until)
}

func (e *exchanger) announce() {
	select {
	case e.changed <- struct{}{}:
	default:
	}
}

// Publish puts this node's commits on the board, until the context ends.
func (w *Witness) Publish(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-w.news.changed:
		case <-ctx.Done():
		}
		w.news.visit(ctx, true)
		clock.Sleep(ctx, publishDelay)
	}
}
