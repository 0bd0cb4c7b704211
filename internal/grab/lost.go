package grab

import (
	"context"
	"time"

	"hongbao/internal/packet"
)

// lostSlotDelay leaves time for appends in flight and for settlement.
const lostSlotDelay = 2 * time.Second

// watchForLostSlots is called when a pool looks sold out. If the ledger does not come to agree, some
// slots were taken by a node that never appended them, and a reload gives them back.
func (e *Engine) watchForLostSlots(t *tracked) {
	if !t.watched.CompareAndSwap(false, true) {
		return
	}
	soldOut, reloads := t.position()
	time.AfterFunc(lostSlotDelay, func() {
		t.watched.Store(false)
		if e.closed.Load() || !t.status().State.Live() {
			return
		}
		ctx, cancel := context.WithTimeout(e.background, storeTimeout)
		defer cancel()
		fences, err := e.Journal.Fences(ctx, []packet.No{t.No})
		if err == nil && !fences[t.No].Accepts(soldOut.Epoch) {
			// It was closed or reloaded meanwhile, and may have sold out again.
			if now, _ := t.position(); now.Epoch != soldOut.Epoch && now.Cursor >= t.Count {
				e.watchForLostSlots(t)
			}
			return
		}
		if backlogs, backlogErr := e.Journal.Backlogs(ctx, t.No); err != nil || backlogErr != nil || len(backlogs) > 0 {
			e.watchForLostSlots(t)
		} else {
			e.startReload(t, reloads, false) // which does nothing if the ledger says finished
		}
	})
}
