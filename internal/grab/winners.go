package grab

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"hongbao/internal/packet"
)

const (
	maxWinners        = 10_000
	winnersCacheBytes = 32 << 20
)

// winners is the claims of a packet, by claimant.
type winners map[packet.Claimant]packet.Win

// Most taps on a chat packet come after it is empty. Its claims can no longer change, so they are answered from memory.
func newWinnersCache() *otter.Cache[packet.No, winners] {
	return otter.Must(&otter.Options[packet.No, winners]{
		MaximumWeight:    winnersCacheBytes,
		Weigher:          func(_ packet.No, w winners) uint32 { return uint32(256 + 200*len(w)) },
		ExpiryCalculator: otter.ExpiryAccessing[packet.No, winners](time.Minute),
	})
}

// hasFinalWinners reports whether a packet's claims are complete, and few enough to keep.
func hasFinalWinners(status packet.Status) bool {
	return !status.State.Live() && status.State != packet.Frozen && status.ClaimedCount <= maxWinners
}

func (e *Engine) readFinalWinners(ctx context.Context, no packet.No) (winners, error) {
	claims, err := e.Ledger.Claims(ctx, no, 0, maxWinners)
	if err != nil {
		return nil, err
	}
	all := make(winners, len(claims))
	all.add(claims)
	e.winners.Set(no, all)
	return all, nil
}

func (w winners) add(claims []packet.Win) {
	for _, claim := range claims {
		w[claim.Claimant] = claim
	}
}

// answer tells a holder so, and anyone else the given outcome.
func (w winners) answer(g *Grab, otherwise packet.Outcome) {
	if claim := w[g.Claimant]; claim.Amount > 0 {
		g.Outcome, g.Slot, g.Amount = packet.AlreadyWon, claim.Slot, claim.Amount
	} else {
		g.Outcome = otherwise
	}
}
