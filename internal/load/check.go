package load

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"hongbao/client"
)

const claimsPerPage = 1000

// check holds the answers against the ledger, once every packet is closed.
// A request that failed may still have taken effect, so each error excuses one unseen claim.
func (t *trial) check(ctx context.Context, spent int64, errorCount int) error {
	t.sortWinsIntoPackets()
	if err := inParallel(ctx, t.packets.all, t.checkPacket); err != nil {
		return err
	}
	var unseen int
	var claimed int64
	for _, p := range t.packets.all {
		unseen += p.view.ClaimedCount - len(p.wins)
		claimed += p.view.ClaimedAmount
	}
	if unseen > errorCount {
		return fmt.Errorf("the ledger has %d claims that nobody was told of, after %d errors", unseen, errorCount)
	}
	// A send that failed may have left money in a packet that the trial never heard of.
	if spent < claimed || spent > claimed && errorCount == 0 {
		return fmt.Errorf("the senders paid %d, but the claims add up to %d", spent, claimed)
	}
	return nil
}

func (t *trial) sortWinsIntoPackets() {
	add := func(wins []win) {
		for _, w := range wins {
			p := t.packets.all[w.packet]
			p.wins = append(p.wins, w)
		}
	}
	add(t.warmUpWins)
	for _, w := range t.workers {
		add(w.wins)
		w.wins = nil
	}
	for _, p := range t.packets.all {
		slices.SortFunc(p.wins, func(a, b win) int { return cmp.Compare(a.slot, b.slot) })
	}
}

// checkPacket walks the claims beside the wins, since both are in slot order.
func (t *trial) checkPacket(ctx context.Context, p *packet) error {
	unmatched := p.wins
	var count int
	var amount int64
	err := t.eachClaim(ctx, p, func(claim client.Claim) {
		count++
		amount += claim.Amount
		if len(unmatched) > 0 && t.matches(unmatched[0], claim) {
			unmatched = unmatched[1:]
		}
	})
	switch view := p.view; {
	case err != nil:
		return fmt.Errorf("list the claims of packet %s: %w", p.id, err)
	case len(unmatched) > 0:
		w := unmatched[0]
		return fmt.Errorf("user %s won %d in slot %d of packet %s, but the ledger has no such claim",
			t.appendID(nil, w.user), w.amount, w.slot, p.id)
	case count != view.ClaimedCount || amount != view.ClaimedAmount:
		return fmt.Errorf("packet %s shows %d claims worth %d, but lists %d worth %d",
			p.id, view.ClaimedCount, view.ClaimedAmount, count, amount)
	case amount+view.RefundedAmount != view.Amount:
		return fmt.Errorf("packet %s held %d, but paid %d and refunded %d", p.id, view.Amount, amount, view.RefundedAmount)
	}
	return nil
}

func (t *trial) matches(w win, claim client.Claim) bool {
	slot, ok := slotOf([]byte(claim.ClaimID))
	return ok && slot == w.slot && claim.Amount == int64(w.amount) && claim.UserID == string(t.appendID(nil, w.user))
}

func (t *trial) eachClaim(ctx context.Context, p *packet, visit func(client.Claim)) error {
	for page := (client.Page{Limit: claimsPerPage}); ; {
		claims, err := t.listClaims(ctx, p.id, page)
		if err != nil {
			return err
		}
		for _, claim := range claims.Items {
			visit(claim)
		}
		if page.Cursor = claims.NextCursor; page.Cursor == "" {
			return nil
		}
	}
}
