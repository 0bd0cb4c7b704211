package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/sqldb"
)

// Dispute sorts the wins that were set aside when a packet froze. Those that the ledger has already are left out.
type Dispute struct {
	packet.Status // as it stands once the payable wins are paid
	Payable       []packet.Win
	Unpayable     []Objection
}

// Objection is why the packet cannot pay a win.
type Objection struct {
	packet.Win
	Reason string
}

// Judge weighs a frozen packet's wins against its claims, the earliest first, and changes nothing.
func (l *Ledger) Judge(ctx context.Context, no packet.No, wins []packet.Win) (d Dispute, err error) {
	err = l.db.Snapshot(ctx, func(snapshot sqldb.Session) error {
		d, err = judge(snapshot, no, wins, "")
		return err
	})
	return d, err
}

// Thaw pays the payable wins of a frozen packet, closes it, refunds the rest, and logs what it left unpaid.
func (l *Ledger) Thaw(ctx context.Context, actor string, no packet.No, wins []packet.Win) (d Dispute, err error) {
	err = l.db.Write(ctx, func(tx sqldb.Session) error {
		if d, err = judge(tx, no, wins, tx.ForUpdate); err != nil {
			return err
		}
		claims := make([]claim, len(d.Payable))
		for i := range claims {
			claims[i] = claim{&d.Payable[i], d.Packet}
		}
		if err := payClaims(tx, claims); err != nil {
			return err
		}
		refundedBefore := d.RefundedAmount > 0
		if d.State = packet.Cancelled; d.ClaimedCount == d.Count {
			d.State = packet.Finished
		}
		if d.RefundedAmount += d.Outstanding(); refundedBefore {
			err = writeProgress(tx, []packet.Status{d.Status})
		} else {
			err = l.payRefunds(tx, []packet.Status{d.Status})
		}
		return cmp.Or(err, l.logAction(tx, Action{Actor: actor, Name: "settle frozen packet",
			Detail: fmt.Sprintf("%s: paid %d wins, left %d unpaid, refunded %d", d.ID, len(d.Payable), len(d.Unpayable), d.RefundedAmount)}))
	})
	return d, err
}

func judge(tx sqldb.Session, no packet.No, wins []packet.Win, lock string) (Dispute, error) {
	statuses, err := lockStatuses(tx, []packet.No{no}, lock)
	if err != nil || len(statuses) == 0 || statuses[0].State != packet.Frozen {
		return Dispute{}, cmp.Or(err, problem.New(problem.WrongState, "the packet is not frozen"))
	}
	claims, err := sqldb.All(tx, claimFields, selectClaims(tx.Dialect, claimsBySlot), int64(no))
	if err != nil {
		return Dispute{}, err
	}
	d := Dispute{Status: statuses[0]}
	holders, slots, held := map[int]packet.Claimant{}, map[packet.Claimant]int{}, map[string]int{}
	hold := func(win packet.Win) {
		holders[win.Slot], slots[win.Claimant] = win.Claimant, win.Slot
		held[win.User]++
	}
	for _, claim := range claims {
		hold(claim)
	}
	type sameWin struct {
		packet.Claimant
		slot int
	}
	weighed := map[sameWin]bool{}
	slices.SortStableFunc(wins, func(a, b packet.Win) int { return cmp.Compare(a.AtUs, b.AtUs) })
	for _, win := range wins {
		holder, taken := holders[win.Slot]
		other, holdsOther := slots[win.Claimant]
		reason := ""
		switch {
		case taken && holder == win.Claimant || weighed[sameWin{win.Claimant, win.Slot}]:
			continue
		case taken:
			reason = fmt.Sprintf("the slot is held by %q", holder.User)
		case holdsOther:
			reason = fmt.Sprintf("the user holds slot %d already", other)
		case held[win.User] >= d.Cap():
			reason = "the user is at the cap"
		case win.Slot >= d.Count || win.Amount < 1 || win.Amount > d.Outstanding():
			reason = "the packet has no money for it"
		}
		if weighed[sameWin{win.Claimant, win.Slot}] = true; reason != "" {
			d.Unpayable = append(d.Unpayable, Objection{win, reason})
		} else {
			hold(win)
			d.Record(win)
			d.Payable = append(d.Payable, win)
		}
	}
	return d, nil
}
