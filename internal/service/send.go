package service

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

// largeCount is the size from which sends take turns, since splitting one holds 8 bytes for each share.
const largeCount = 200_000

// Send splits a packet and moves its amount out of the sender's wallet. A repeat returns the first packet.
func (s *Service) Send(ctx context.Context, key string, order packet.Order) (_ *packet.Packet, err error) {
	order.Currency, err = s.Currencies.Resolve(order.Currency)
	if err := cmp.Or(order.Validate(), err); err != nil {
		return nil, err
	}
	order.OpensAt = order.OpensAt.UTC()
	move, err := newMove(string(packet.PlainKind), order.SenderID, key, order)
	if err != nil {
		return nil, err
	}
	if order.Count >= largeCount {
		select {
		case s.largeSends <- struct{}{}:
			defer func() { <-s.largeSends }()
		case <-ctx.Done():
			return nil, problem.New(problem.Unavailable, "other large packets are being sent")
		}
	}
	shares, err := order.Spec().Shares()
	if err != nil {
		return nil, err
	}
	move.Shares = ledger.PackShares(shares)
	move.Entry = ledger.Entry{Wallet: ledger.Wallet{UserID: order.SenderID, Currency: order.Currency}, Type: ledger.Send, Amount: -order.Amount}
	err = s.post(ctx, move, func(now time.Time) {
		move.No = packet.NewNo(now)
		move.PacketNo = move.No
		move.Packet, move.Objection = order.Packet(move.No)
	})
	if err != nil {
		return nil, err
	}
	if move.Receipt.No != move.No {
		return s.sentBefore(ctx, move.Receipt.No)
	}
	s.Engine.Prepare(move.Packet, shares)
	return move.Packet, nil
}

func (s *Service) sentBefore(ctx context.Context, no packet.No) (*packet.Packet, error) {
	statuses, err := s.Ledger.Statuses(ctx, []packet.No{no})
	if err != nil || len(statuses) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("packet number %d has an idempotency key but no row: %w", no, packet.ErrDamaged))
	}
	return statuses[0].Packet, nil
}
