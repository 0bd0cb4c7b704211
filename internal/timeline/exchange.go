package timeline

import (
	"context"
	"sync"
	"time"

	"hongbao/internal/clock"
)

const (
	// A commit is on the board within freshness, and a transaction knows the board as of freshness ago.
	// No failover is quicker than the two together.
	freshness = 10 * time.Millisecond
	// Wallets work while the board is down, so a transaction waits only briefly for it, and then not again for a while.
	boardTimeout, boardRest = 250 * time.Millisecond, time.Second
)

// exchanger decides when a witness visits the board.
type exchanger struct {
	witness *Witness
	board   Board
	changed chan struct{}

	mu      sync.Mutex
	nextDue time.Time
}

func newExchanger(w *Witness, board Board) *exchanger {
	return &exchanger{witness: w, board: board, changed: make(chan struct{}, 1)}
}

// catchUp visits the board, unless that was done a moment ago.
func (e *exchanger) catchUp(ctx context.Context) {
	if e.board == nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if time.Now().Before(e.nextDue) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), boardTimeout)
	defer cancel()
	e.nextDue = time.Now().Add(freshness)
	if e.witness.exchange(ctx, e.board) != nil {
		e.nextDue = time.Now().Add(boardRest)
	}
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
		// Any visit that began before the commit is stale after this.
		clock.Sleep(context.WithoutCancel(ctx), freshness)
		w.news.catchUp(ctx)
	}
}
