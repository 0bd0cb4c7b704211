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
func (e *Engine) watchForLostSlots(t *tracked) {
	if !t.watched.CompareAndSwap(false, true) {
		return
	}
	position, reloads := t.position()
	time.AfterFunc(lostSlotDelay, func() {
		t.watched.Store(false)
		// The checks share their queries. One for each packet would crowd out the settlement that they wait for.
		if !e.closed.Load() && t.status().State.Live() && e.lostChecks.Add(t, soldOut{position.Epoch, reloads}, 1) != nil {
			e.watchForLostSlots(t)
		}
	})
}

func (e *Engine) checkLostBatch(groups []batch.Group[*tracked, soldOut]) {
	ctx, cancel := context.WithTimeout(e.background, storeTimeout)
	defer cancel()
	nos := numbers(batch.Keys(groups))
	fences, fenceErr := e.Journal.Fences(ctx, nos)
	backlogErr := e.Reader.Fetch(ctx)
	for _, group := range groups {
		switch t, seen := group.Key, group.Items[0]; {
		case !t.status().State.Live():
		case fenceErr == nil && !fences[t.No].Accepts(seen.epoch):
			// It was closed or reloaded meanwhile, and may have sold out again.
			if now, _ := t.position(); now.Epoch != seen.epoch && now.Cursor >= t.Count {
				e.watchForLostSlots(t)
			}
		case cmp.Or(fenceErr, backlogErr) != nil || len(e.Reader.Unsettled.Of(t.No)) > 0:
			e.watchForLostSlots(t)
		default:
			e.startReload(t, seen.reloads, false) // which does nothing if the ledger says finished
		}
	}
}
