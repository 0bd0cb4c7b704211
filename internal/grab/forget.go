package grab

import (
	"context"
	"math/bits"
	"slices"

	"hongbao/internal/journal"
	"hongbao/internal/packet"
)

// Forget drops all that the node remembers, after the database has gone back in time. First it tells the ledger
// how far it has answered each packet. That is more exact than a pool, which also holds the slots of grabs that failed.
func (e *Engine) Forget(ctx context.Context) error {
	answered := map[packet.No]int{}
	var pools []packet.ID
	for id, t := range e.packets.All() {
		if mark := t.answeredMark(); mark > 0 {
			answered[t.No] = mark
		}
		if seen, _ := t.position(); seen.Epoch != 0 {
			pools = append(pools, id)
		}
	}
	if err := e.Ledger.NoteAnswered(ctx, answered); err != nil {
		return err
	}
	for ids := range slices.Chunk(pools, journal.MaxPackets) {
		_ = e.Pools.Remove(ctx, ids) // one that stays makes recovery more careful, and is voided by it
	}
	e.packets.InvalidateAll()
	e.shares.InvalidateAll()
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
