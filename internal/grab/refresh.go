package grab

import (
	"context"
	"slices"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
)

// keepFresh bounds how long refusals, which touch no store, can ignore another node's pause or cancel.
func (c *packetCache) keepFresh(t *tracked, now time.Time) {
	const freshMs = 500
	last := t.checkedAtMs.Load()
	if age := now.UnixMilli() - last; -freshMs <= age && age <= freshMs { // the clock may have been set back
		return
	}
	if t.checkedAtMs.CompareAndSwap(last, now.UnixMilli()) {
		_ = c.refreshes.Add(t, struct{}{}, 1) // the next refusal asks again
	}
}

func (c *packetCache) refreshBatch(groups []batch.Group[*tracked, struct{}]) {
	ctx, cancel := context.WithTimeout(c.chores, storeTimeout)
	defer cancel()
	_ = c.refresh(ctx, batch.Keys(groups)) // the next refusal asks again
}

// refresh reads the progress of those packets that had not ended for good when last seen.
func (c *packetCache) refresh(ctx context.Context, packets []*tracked) error {
	var nos []packet.No
	for _, t := range packets {
		if state := t.status().State; state.Live() || state == packet.Frozen { // the operator may have settled it
			nos = append(nos, t.No)
		}
	}
	if len(nos) == 0 {
		return nil
	}
	progresses, err := c.Ledger.Progresses(ctx, nos)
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
				c.retire(t.status()) // another node ended it
			}
		case slices.Contains(nos, t.No):
			// The database went back to before the packet was sent.
			t.update(packet.Progress{State: packet.Frozen})
		}
	}
	return nil
}

func (c *packetCache) update(status packet.Status) {
	if t := c.cached(status.ID); t != nil {
		t.update(status.Progress)
	}
}

// retire frees the pool of a packet that has ended.
func (c *packetCache) retire(status packet.Status) {
	c.update(status)
	if status.InDoubt() {
		return // its pool tells recovery which slots were given out
	}
	c.shares.Invalidate(ledger.ChunkOf(status.No, 0))
	_ = c.removals.Add(status.ID, struct{}{}, 1) // at worst the pool stays until its life ends
}

func (c *packetCache) removeBatch(groups []batch.Group[packet.ID, struct{}]) {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout) // it is finished even at shutdown
	defer cancel()
	if err := c.Pools.Remove(ctx, batch.Keys(groups)); err != nil {
		c.Log.Warn("pools of ended packets could not be removed; they expire by themselves", "error", err)
	}
}
