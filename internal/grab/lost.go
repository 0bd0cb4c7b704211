package grab

import (
	"cmp"
	"context"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/pool"
)

// lostSlotDelay leaves time for appends in flight and for settlement.
const lostSlotDelay = 2 * time.Second

// soldOut is how a pool stood when it looked sold out.
type soldOut struct {
	epoch   pool.Epoch
	reloads int
}

// watchForLostSlots is called when a pool looks sold out. If the ledger does not come to agree, some
// slots were taken by a node that never appended them, and a reload gives them back.
func (l *poolLoader) watchForLostSlots(t *tracked) {
	if !t.watched.CompareAndSwap(false, true) {
		return
	}
	position, reloads := t.position()
	time.AfterFunc(lostSlotDelay, func() {
		t.watched.Store(false)
		if l.stopped() || !t.status().State.Live() {
			return
		}
		// The checks share their queries. One for each packet would crowd out the settlement that they wait for.
		if err := l.lostChecks.Add(t, soldOut{position.Epoch, reloads}, 1); err != nil {
			l.watchForLostSlots(t)
		}
	})
}

func (l *poolLoader) checkLostBatch(groups []batch.Group[*tracked, soldOut]) {
	ctx, cancel := context.WithTimeout(l.chores, storeTimeout)
	defer cancel()
	nos := numbers(batch.Keys(groups))
	fences, fenceErr := l.Journal.Fences(ctx, nos)
	backlogErr := l.Reader.Fetch(ctx)
	for _, group := range groups {
		switch t, seen := group.Key, group.Items[0]; {
		case !t.status().State.Live():
		case fenceErr == nil && !fences[t.No].Accepts(seen.epoch):
			// It was closed or reloaded meanwhile, and may have sold out again.
			if now, _ := t.position(); now.Epoch != seen.epoch && now.Cursor >= t.Count {
				l.watchForLostSlots(t)
			}
		case cmp.Or(fenceErr, backlogErr) != nil || len(l.Reader.Unsettled.Of(t.No)) > 0:
			l.watchForLostSlots(t)
		default:
			l.start(t, seen.reloads, false) // which does nothing if the ledger says finished
		}
	}
}
