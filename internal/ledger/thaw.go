package ledger

import (
	"cmp"
	"context"
	"fmt"

	"hongbao/internal/admin"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/sqldb"
)

// ErrInDoubt refuses to settle a packet whose wins may be missing.
var ErrInDoubt = problem.New(problem.WrongState,
	"the packet is in doubt, since the database went back in time: `hongbao recover --complete` releases it")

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
		paid := d.payment()
		if err := l.recordClaims(tx, paid); err != nil {
			return err
		}
		refundedBefore := d.RefundedAmount > 0
		if d.State = packet.Cancelled; d.ClaimedCount == d.Count {
			d.State = packet.Finished
		}
		if d.RefundedAmount += d.Outstanding(); refundedBefore {
			err = writeProgress(tx, []packet.Status{d.Status})
		} else {
			d.ClosedAt = l.now()
			err = l.payRefunds(tx, []packet.Status{d.Status})
		}
		return cmp.Or(err, creditClaims(tx, paid), admin.Log(tx, l.now(), admin.Action{Actor: actor, Name: "settle frozen packet",
			Detail: fmt.Sprintf("%s: paid %d wins, left %d unpaid, refunded %d", d.ID, len(d.Payable), len(d.Unpayable), d.RefundedAmount)}))
	})
	return d, err
}

func judge(tx sqldb.Session, no packet.No, wins []packet.Win, lock string) (Dispute, error) {
	statuses, err := lockStatuses(tx, []packet.No{no}, lock)
	if err != nil || len(statuses) == 0 || statuses[0].State != packet.Frozen {
		return Dispute{}, cmp.Or(err, problem.New(problem.WrongState, "the packet is not frozen"))
	}
	if statuses[0].InDoubt() {
		return Dispute{}, ErrInDoubt
	}
	return weigh(tx, statuses[0], wins, everyClaim, func(packet.Win) string { return "" })
}
