package grab

import (
	"context"
	"math/bits"
	"slices"

	"hongbao/internal/journal"
	"hongbao/internal/packet"
)

// forget empties the cache, but first tells the ledger how far this node has answered each packet.
// That is more exact than a pool, which also holds the slots of grabs that failed.
func (c *packetCache) forget(ctx context.Context) error {
	answered := map[packet.No]int{}
	var pools []packet.ID
	for id, t := range c.packets.All() {
		if mark := t.answeredMark(); mark > 0 {
			answered[t.No] = mark
		}
		if seen, _ := t.position(); seen.Epoch != 0 {
			pools = append(pools, id)
		}
	}
	if err := c.Ledger.NoteAnswered(ctx, answered); err != nil {
		return err
	}
	for ids := range slices.Chunk(pools, journal.MaxPackets) {
		_ = c.Pools.Remove(ctx, ids) // one that stays makes recovery more careful, and is voided by it
	}
	c.packets.InvalidateAll()
	c.shares.InvalidateAll()
	return nil
}

// answeredMark is one more than the highest slot that this node knows to have been won.
func (t *tracked) answeredMark() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	mark := t.progress.Load().SlotMark
	if last := len(t.durable) - 1; last >= 0 {
		mark = max(mark, 64*last+bits.Len64(t.durable[last]))
	}
	return mark
}
