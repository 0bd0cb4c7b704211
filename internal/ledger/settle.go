package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"hongbao/internal/outbox"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
	"hongbao/internal/wallets"
)

// ErrConflict means that a packet's wins contradict each other or the ledger.
var ErrConflict = errors.New("conflicting wins")

// Settlement is what Settle did. A packet that another transaction holds is in neither part.
type Settlement struct {
	// Done has the packets whose wins are now all in the ledger.
	Done []packet.Status
	// Conflicts has those of which nothing was settled, and why.
	Conflicts map[packet.No]error
}

// payment is new claims in slot order, which their packet's status has already.
type payment struct {
	of     *packet.Status
	claims []packet.Win
}

// Settle makes claims of the wins that are new, in one transaction. It touches no wallet: the claims go to the log
// of credits. Any node may repeat it. It reorders the wins.
func (l *Ledger) Settle(ctx context.Context, wins map[packet.No][]packet.Win) (s Settlement, err error) {
	for _, own := range wins {
		slices.SortFunc(own, func(a, b packet.Win) int { return cmp.Or(a.Slot-b.Slot, cmp.Compare(a.AtUs, b.AtUs)) })
	}
	err = l.Commit(ctx, func(tx sqldb.Session) error {
		s = Settlement{Conflicts: map[packet.No]error{}}
		statuses, err := lockStatuses(tx, slices.Collect(maps.Keys(wins)), tx.SkipLocked)
		if err != nil {
			return err
		}
		if len(statuses) < len(wins) {
			if err := s.findUnknown(tx, wins); err != nil {
				return err
			}
		}
		earlier, err := earlierClaims(tx, statuses, wins)
		if err != nil {
			return err
		}
		var payments []payment
		for i := range statuses {
			status := &statuses[i]
			claims, conflict := recordNew(status, wins[status.No], earlier[status.No])
			if conflict != nil {
				s.Conflicts[status.No] = fmt.Errorf("%w: %w", ErrConflict, conflict)
				continue
			}
			s.Done = append(s.Done, *status)
			if len(claims) > 0 {
				payments = append(payments, payment{status, claims})
			}
		}
		return l.pay(tx, payments)
	})
	if err != nil {
		return Settlement{}, err
	}
	return s, nil
}

func (s *Settlement) findUnknown(tx sqldb.Session, wins map[packet.No][]packet.Win) error {
	nos := slices.Collect(maps.Keys(wins))
	known, err := sqldb.Column[packet.No](tx, "SELECT packet_no FROM hb_progress WHERE packet_no IN "+sqldb.Numbers(nos))
	for _, no := range nos {
		if !slices.Contains(known, no) {
			s.Conflicts[no] = fmt.Errorf("%w: the ledger has no such packet", ErrConflict)
		}
	}
	return err
}

// earlierClaims reads what the wins must be checked against, in slot order: all the claims of a small packet,
// and of a large one those on the slots that are won again.
func earlierClaims(tx sqldb.Session, statuses []packet.Status, wins map[packet.No][]packet.Win) (map[packet.No][]packet.Win, error) {
	var small []packet.No
	for _, status := range statuses {
		if status.IsSmall() && status.ClaimedCount > 0 {
			small = append(small, status.No)
		}
	}
	claims, err := readClaims(tx, small)
	for _, status := range statuses {
		if err != nil || status.IsSmall() {
			continue
		}
		var taken []int
		for _, win := range wins[status.No] {
			if !status.IsFree(win.Slot) {
				taken = append(taken, win.Slot)
			}
		}
		claims[status.No], err = claimsAt(tx, status.No, taken)
	}
	return claims, err
}

// recordNew drops the wins that repeat one another or a claim, and records the rest in status.
func recordNew(status *packet.Status, wins, earlier []packet.Win) (claims []packet.Win, conflict error) {
	if status.State == packet.Frozen && !status.InDoubt() {
		return nil, errors.New("the packet is frozen")
	}
	claims = make([]packet.Win, 0, len(wins))
	for _, win := range wins {
		if !status.IsFree(win.Slot) {
			if !holds(claims, win) && !holds(earlier, win) {
				return nil, fmt.Errorf("slot %d has two holders", win.Slot)
			}
			continue
		}
		if !status.CanPay(win) {
			return nil, fmt.Errorf("the packet has no money for slot %d", win.Slot)
		}
		// For a large packet this would cost more than all the rest, so there the audit looks for it.
		if status.IsSmall() && (hasClaimant(claims, win) || hasClaimant(earlier, win)) {
			return nil, errors.New("one claimant holds two slots")
		}
		status.Record(win)
		claims = append(claims, win)
	}
	return claims, nil
}

// holds reports whether claims in slot order give a win's slot to its claimant.
func holds(claims []packet.Win, win packet.Win) bool {
	i, found := slices.BinarySearchFunc(claims, win, bySlot)
	return found && claims[i].Claimant == win.Claimant
}

func hasClaimant(claims []packet.Win, win packet.Win) bool {
	return slices.ContainsFunc(claims, func(claim packet.Win) bool { return claim.Claimant == win.Claimant })
}

func (l *Ledger) pay(tx sqldb.Session, payments []payment) error {
	statuses := make([]packet.Status, len(payments))
	for i, p := range payments {
		statuses[i] = *p.of
	}
	if err := writeProgress(tx, statuses); err != nil {
		return err
	}
	if err := l.recordClaims(tx, payments); err != nil {
		return err
	}
	return creditClaims(tx, payments)
}

// recordClaims writes the packets' side of payments: their claims and their events.
func (l *Ledger) recordClaims(tx sqldb.Session, payments []payment) error {
	runs, count := make([]Run, len(payments)), 0
	for i, p := range payments {
		runs[i] = Run{p.of.No, p.claims}
		count += len(p.claims) + 1
	}
	if err := InsertRuns(tx, runs); err != nil {
		return err
	}
	events := make([]packet.Event, 0, count)
	for _, p := range payments {
		for _, claim := range p.claims {
			events = append(events, packet.Event{Type: packet.ClaimCreated, No: p.of.No, Win: claim})
		}
		if p.of.State == packet.Finished {
			events = append(events, packetEvent(packet.PacketFinished, p.of.No, 0, time.UnixMicro(p.of.LastClaimAtUs)))
		}
	}
	return outbox.Publish(tx, l.now(), events)
}

func creditClaims(tx sqldb.Session, payments []payment) error {
	credits := make([]packet.Winnings, len(payments))
	for i, p := range payments {
		credits[i] = p.of.Winnings(p.claims)
	}
	return wallets.AppendCredits(tx, credits)
}
