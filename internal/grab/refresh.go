package grab

import (
	"context"
	"slices"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/packet"
)

// keepFresh bounds how long refusals, which touch no store, can ignore another node's pause or cancel.
func (e *Engine) keepFresh(t *tracked, now time.Time) {
	const freshMs = 500
	if last := t.checkedAtMs.Load(); now.UnixMilli()-last > freshMs && t.checkedAtMs.CompareAndSwap(last, now.UnixMilli()) {
		_ = e.refreshes.Add(t, struct{}{}, 1) // the next refusal asks again
	}
}

func (e *Engine) refreshBatch(groups []batch.Group[*tracked, struct{}]) {
	ctx, cancel := context.WithTimeout(e.background, storeTimeout)
	defer cancel()
	_ = e.refresh(ctx, batch.Keys(groups)) // the next refusal asks again
}

// refresh reads the progress of those packets that had not ended for good when last seen.
func (e *Engine) refresh(ctx context.Context, packets []*tracked) error {
	var nos []packet.No
	for _, t := range packets {
		if state := t.status().State; state.Live() || state == packet.Frozen { // the operator may have settled it
			nos = append(nos, t.No)
		}
	}
	if len(nos) == 0 {
		return nil
	}
	progresses, err := e.Ledger.Progresses(ctx, nos)
	if err != nil {
		return err
	}
	for _, t := range packets {
		progress, found := progresses[t.No]
		switch {
		case found:
			t.update(progress)
			if !progress.State.Live() {
				e.Retire(t.status()) // another node ended it
			}
		case slices.Contains(nos, t.No):
			// The database went back to before the packet was sent.
			t.update(packet.Progress{State: packet.Frozen})
		}
	}
	return nil
}
