package grab

import (
	"context"
	"fmt"

	"hongbao/internal/ledger"
	"hongbao/internal/packet"
)

// price sets the amount of every grab that got a slot.
func (e *Engine) price(ctx context.Context, rounds []*round) error {
	needed := make([]ledger.Chunk, 0, len(rounds))
	for _, r := range rounds {
		for _, grant := range r.Grants {
			chunk := ledger.ChunkOf(r.packet.No, grant.Slot)
			if grant.HasSlot() && (len(needed) == 0 || needed[len(needed)-1] != chunk) {
				needed = append(needed, chunk)
			}
		}
	}
	if len(needed) == 0 {
		return nil
	}
	chunks, err := e.cache.findShares(ctx, needed)
	if err != nil {
		return err
	}
	for _, r := range rounds {
		var current ledger.Chunk
		var shares []int64
		for i, grant := range r.Grants {
			if !grant.HasSlot() {
				continue
			}
			if chunk := ledger.ChunkOf(r.packet.No, grant.Slot); chunk != current {
				current, shares = chunk, chunks[chunk]
			}
			if grant.Slot%ledger.ChunkShares >= len(shares) {
				r.Err = fmt.Errorf("packet %s has no share %d: %w", r.packet.ID, grant.Slot, packet.ErrDamaged)
				break
			}
			r.grabs[i].Slot, r.grabs[i].Amount = grant.Slot, shares[grant.Slot%ledger.ChunkShares]
		}
	}
	return nil
}
