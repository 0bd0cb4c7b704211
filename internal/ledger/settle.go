package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// ErrConflict means that wins contradict each other or the ledger. Nothing was settled.
var ErrConflict = errors.New("conflicting wins")

type claim struct {
	*packet.Win
	of *packet.Status
}

// Settle records the wins that are new and pays them, in one transaction, and returns the packets
// whose wins are now all in the ledger. It passes over a packet that another transaction holds.
// Any node may repeat it. It reorders the wins.
func (l *Ledger) Settle(ctx context.Context, wins map[packet.No][]packet.Win) (settled []packet.Status, err error) {
	err = l.Commit(ctx, func(tx sqldb.Session) error {
		if settled, err = lockStatuses(tx, slices.Collect(maps.Keys(wins)), tx.SkipLocked); err != nil {
			return err
		}
		if len(settled) < len(wins) {
			var known int
			query := "SELECT COUNT(*) FROM hb_progress WHERE packet_no IN " + sqldb.Numbers(slices.Collect(maps.Keys(wins)))
			if err := tx.Scan(query, nil, &known); err != nil || known < len(wins) {
				return cmp.Or(err, fmt.Errorf("%w: the ledger has no such packet", ErrConflict))
			}
		}
		var claims []claim
		for i := range settled {
			if claims, err = appendNewClaims(claims, tx, &settled[i], wins[settled[i].No]); err != nil {
				return err
			}
		}
		if err := l.payClaims(tx, claims); err != nil {
			return err
		}
		return writeProgress(tx, settled)
	})
	if errors.Is(err, sqldb.ErrDuplicate) {
		return nil, fmt.Errorf("%w: one claimant holds two slots", ErrConflict)
	}
	return settled, err
}

// appendNewClaims drops the wins that repeat one another or a claim, and records the rest in status.
func appendNewClaims(claims []claim, tx sqldb.Session, status *packet.Status, wins []packet.Win) ([]claim, error) {
	if status.State == packet.Frozen && !status.InDoubt() {
		return nil, fmt.Errorf("%w: the packet is frozen", ErrConflict)
	}
	slices.SortFunc(wins, func(a, b packet.Win) int { return cmp.Or(a.Slot-b.Slot, cmp.Compare(a.AtUs, b.AtUs)) })
	var perhapsSettled []int
	for i := 0; i < len(wins) && wins[i].Slot < status.SlotMark; i++ {
		perhapsSettled = append(perhapsSettled, wins[i].Slot)
	}
	holders, err := claimsAt(tx, status.No, perhapsSettled)
	if err != nil {
		return nil, err
	}
	claims = slices.Grow(claims, len(wins))
	for i := range wins {
		win := &wins[i]
		holder, held := holders[win.Slot]
		if i > 0 && wins[i-1].Slot == win.Slot {
			holder, held = wins[i-1].Claimant, true
		}
		switch {
		case held && holder == win.Claimant:
		case held:
			return nil, fmt.Errorf("%w: slot %d has two holders", ErrConflict, win.Slot)
		case !status.State.Live() && !status.InDoubt() || win.Slot >= status.Count || win.Amount < 1 || win.Amount > status.Outstanding():
			return nil, fmt.Errorf("%w: the packet has no money for slot %d", ErrConflict, win.Slot)
		default:
			status.Record(*win)
			claims = append(claims, claim{win, status})
		}
	}
	return claims, nil
}

// payClaims takes claims that are grouped by packet, and already recorded in their packets' statuses.
func (l *Ledger) payClaims(tx sqldb.Session, claims []claim) error {
	events := make([]packet.Event, 0, len(claims)+1)
	for i, c := range claims {
		events = append(events, packet.Event{Type: packet.ClaimCreated, No: c.of.No, Win: *c.Win})
		if c.of.State == packet.Finished && (i+1 == len(claims) || claims[i+1].of != c.of) {
			events = append(events, packetEvent(packet.PacketFinished, c.of.No, 0, time.UnixMicro(c.of.LastClaimAtUs)))
		}
	}
	if err := l.publish(tx, events); err != nil {
		return err
	}
	// In key order, each page of the tables is visited once.
	slices.SortFunc(claims, func(a, b claim) int { return strings.Compare(a.User, b.User) })
	err := sqldb.Insert(tx, "hb_claims (user_id, packet_no, ticket, slot, amount, claimed_at)", "", claims,
		func(args []any, c *claim) []any {
			return append(args, c.User, int64(c.of.No), int64(c.Ticket), int64(c.Slot), c.Amount, c.AtUs)
		})
	if err != nil {
		return err
	}
	credits := make([]walletAmount, 0, len(claims))
	for _, c := range claims {
		if c.of.Funding == packet.FromWallet {
			credits = append(credits, walletAmount{Wallet{c.User, c.of.Currency}, money.Of(c.Amount)})
		}
	}
	return credit(tx, credits)
}
