package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
	"hongbao/internal/wallets"
)

// UnknownTicket stands for the drop of a win whose record does not say it.
const UnknownTicket = -1

// WeighLost sorts wins of which the outside world has a record, and changes nothing.
func (l *Ledger) WeighLost(ctx context.Context, credits *wallets.Follower, status packet.Status, wins []packet.Win) (d Dispute, err error) {
	err = l.db.Snapshot(ctx, func(snapshot sqldb.Session) error {
		d, err = weighLost(snapshot, credits, status, wins)
		return err
	})
	return d, err
}

// ReenterWins pays those of the wins that a packet in doubt lacks and has the money for.
func (l *Ledger) ReenterWins(ctx context.Context, credits *wallets.Follower, no packet.No, wins []packet.Win) (d Dispute, err error) {
	err = l.db.Write(ctx, func(tx sqldb.Session) error {
		statuses, err := lockStatuses(tx, []packet.No{no}, tx.ForUpdate)
		if err != nil {
			return err
		}
		if len(statuses) == 0 {
			return fmt.Errorf("packet number %d is gone: %w", no, packet.ErrDamaged)
		}
		if err := credits.Fetch(ctx, wallets.Observer{}); err != nil { // under the lock, so that it has all of this packet's
			return err
		}
		if d, err = weighLost(tx, credits, statuses[0], wins); err != nil || len(d.Payable) == 0 {
			return err
		}
		return l.pay(tx, d.payment())
	})
	return d, err
}

func weighLost(s sqldb.Session, credits *wallets.Follower, status packet.Status, wins []packet.Win) (Dispute, error) {
	var chunks []Chunk
	for _, win := range wins {
		chunks = append(chunks, ChunkOf(status.No, win.Slot))
	}
	shares, err := readShares(s, slices.Compact(chunks))
	if err != nil {
		return Dispute{}, err
	}
	return weigh(s, status, wins, heldByWallets(credits), func(win packet.Win) string {
		chunk, i := shares[ChunkOf(status.No, win.Slot)], win.Slot%ChunkShares
		switch {
		case !status.InDoubt():
			return fmt.Sprintf("the packet is %s and not in doubt", status.State)
		case win.Ticket == UnknownTicket:
			return "its drop is not known: add its claim.created event"
		case i < len(chunk) && chunk[i] != win.Amount:
			return fmt.Sprintf("the slot's share is %d", chunk[i])
		default:
			return ""
		}
	})
}

// ReenterRefund pays the refund that a packet in doubt made in the lost time. Its fence must be sealed.
func (l *Ledger) ReenterRefund(ctx context.Context, no packet.No, amount int64, at time.Time) (entered bool, err error) {
	err = l.changeDoubtful(ctx, no, func(tx sqldb.Session, s *packet.Status) error {
		if entered = s.RecordRefund(amount, at); !entered {
			return nil
		}
		return l.payRefunds(tx, []packet.Status{*s})
	})
	return entered, err
}

// FindRepeats answers the moves whose keys have been used, as Post would, and changes nothing.
func (l *Ledger) FindRepeats(ctx context.Context, moves []*Move) error {
	known, err := readRequests(l.db.Read(ctx), moves)
	for _, move := range moves {
		if first, repeated := known[move.Key]; repeated {
			move.repeat(first)
		}
	}
	return err
}
