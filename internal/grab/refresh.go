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
	last := t.checkedAtMs.Load()
	if age := now.UnixMilli() - last; -freshMs <= age && age <= freshMs { // the clock may have been set back
		return
	}
	if t.checkedAtMs.CompareAndSwap(last, now.UnixMilli()) {
		_ = e.refreshes.Add(t, struct{}{}, 1) // the next refusal asks again
	}
}

// expectClaimAt moves the cached time of the last claim ahead of settlement. Should the clock then be set back,
// the rules know that a user who seems to come too early may be a holder.
func (t *tracked) expectClaimAt(at time.Time) {
	atUs := at.UnixMilli() * 1000 // packets open and drops fall on whole milliseconds, so a crowd rarely writes
	if atUs <= t.progress.Load().LastClaimAtUs {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	progress := *t.progress.Load()
	progress.LastClaimAtUs = max(progress.LastClaimAtUs, atUs)
	t.progress.Store(&progress)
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
			progress.LastClaimAtUs = max(progress.LastClaimAtUs, t.status().LastClaimAtUs)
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
