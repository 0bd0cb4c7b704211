package ledger

import (
	"context"
	"time"

	"hongbao/internal/money"
	"hongbao/internal/outbox"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
	"hongbao/internal/wallets"
)

// Due lists up to limit packets that should be closed by now, those that have waited longest first.
func (l *Ledger) Due(ctx context.Context, skip, limit int) ([]packet.No, error) {
	return sqldb.Column[packet.No](l.db.Read(ctx),
		"SELECT packet_no FROM hb_progress WHERE due_at > 0 AND due_at <= ? ORDER BY due_at LIMIT ? OFFSET ?",
		microseconds(l.now()), limit, skip)
}

// MarkCancelled makes live packets due at once, so that any node finishes a cancel that a crash interrupts.
func (l *Ledger) MarkCancelled(ctx context.Context, nos []packet.No) error {
	return l.db.Write(ctx, func(tx sqldb.Session) error {
		// 1 is the earliest time, so they stay due if the clock is set back.
		return tx.Exec("UPDATE hb_progress SET due_at = 1 WHERE packet_no IN "+sqldb.Numbers(nos)+" AND due_at > ?", microseconds(l.now()))
	})
}

// Refund closes packets and gives back what nobody claimed. They must be sealed and settled.
// It returns them all; those that were not live are unchanged, so any node may repeat it.
func (l *Ledger) Refund(ctx context.Context, nos []packet.No) (statuses []packet.Status, err error) {
	err = l.Commit(ctx, func(tx sqldb.Session) error {
		if statuses, err = lockStatuses(tx, nos, tx.ForUpdate); err != nil {
			return err
		}
		var closed []packet.Status
		for i := range statuses {
			if status := &statuses[i]; status.State.Live() {
				status.Close(l.now())
				closed = append(closed, *status)
			}
		}
		return l.payRefunds(tx, closed)
	})
	return statuses, err
}

func (l *Ledger) payRefunds(tx sqldb.Session, closed []packet.Status) error {
	var credits []wallets.Change
	var entries []Entry
	var events []packet.Event
	for _, status := range closed {
		if status.RefundedAmount > 0 {
			events = append(events, packetEvent(packet.PacketRefunded, status.No, status.RefundedAmount, status.ClosedAt))
		}
		if status.Funding == packet.FromWallet && status.RefundedAmount > 0 {
			wallet := Wallet{UserID: status.SenderID, Currency: status.Currency}
			credits = append(credits, wallets.Change{Wallet: wallet, Amount: money.Of(status.RefundedAmount)})
			entries = append(entries, Entry{Wallet: wallet, No: packet.NewNo(l.now()), Type: Refund, Amount: status.RefundedAmount, PacketNo: status.No})
		}
	}
	if err := wallets.Add(tx, credits); err != nil {
		return err
	}
	if err := insertEntries(tx, entries); err != nil {
		return err
	}
	if err := outbox.Publish(tx, l.now(), events); err != nil {
		return err
	}
	return writeProgress(tx, closed)
}

// Freeze stops all payments from a packet, its refund included.
func (l *Ledger) Freeze(ctx context.Context, no packet.No) (statuses []packet.Status, err error) {
	err = l.db.Write(ctx, func(tx sqldb.Session) error {
		if statuses, err = lockStatuses(tx, []packet.No{no}, tx.ForUpdate); err != nil {
			return err
		}
		if len(statuses) == 0 || statuses[0].State == packet.Frozen {
			return nil
		}
		statuses[0].State, statuses[0].DueAt = packet.Frozen, time.Time{}
		if err := outbox.Publish(tx, l.now(), []packet.Event{packetEvent(packet.PacketFrozen, no, 0, l.now())}); err != nil {
			return err
		}
		return writeProgress(tx, statuses)
	})
	return statuses, err
}
