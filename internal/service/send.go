package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

// largeCount is the size from which sends take turns, so that splitting them leaves a core for everyone else.
const largeCount = 200_000

// Send splits a packet and moves its amount out of the sender's wallet. A repeat returns the first packet.
func (s *Service) Send(ctx context.Context, key string, order packet.Order) (_ *packet.Packet, err error) {
	order.Currency, err = s.Currencies.Resolve(order.Currency)
	if err := cmp.Or(order.Validate(), err); err != nil {
		return nil, err
	}
	order.OpensAt = order.OpensAt.UTC()
	move, err := newSend(key, order)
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
	firstChunk := slices.Clone(shares[:min(len(shares), ledger.ChunkShares)]) // the rest can be freed while the ledger writes
	move.Entry = ledger.Entry{Wallet: ledger.Wallet{UserID: order.SenderID, Currency: order.Currency}, Type: ledger.Send, Amount: -order.Amount}
	if order.External {
		move.Amount = 0 // the integrator took the money
	}
	err = s.post(ctx, move, func(now time.Time) {
		move.No = packet.NewNo(now)
		move.PacketNo = move.No
		if move.Packet, move.Objection = order.Packet(move.No); move.Objection == nil {
			move.Objection = s.limitSend(move)
			s.Reader.Expect(move.Packet)
		}
	})
	if err != nil {
		return nil, err
	}
	if move.Receipt.No != move.No {
		return s.sentBefore(ctx, move.Receipt.No)
	}
	s.Engine.Prepare(move.Packet, firstChunk)
	return move.Packet, nil
}

// newSend ties an order to its idempotency key, whatever the order of its recipients.
func newSend(key string, order packet.Order) (*ledger.Move, error) {
	asListed, err := newMove(string(order.Kind()), order.SenderID, key, order)
	if err != nil || len(order.Recipients) < 2 {
		return asListed, err
	}
	order.Recipients = order.Audience()
	move, err := newMove(string(order.Kind()), order.SenderID, key, order)
	if err != nil {
		return nil, err
	}
	move.FormerRequest = asListed.Request
	return move, nil
}

var errSendingOff = problem.New(problem.Unavailable, "sending is switched off for now")

// limitSend applies the operator's limits. The daily ones are checked by the ledger, under the wallet's lock.
func (s *Service) limitSend(move *ledger.Move) error {
	rules := s.Settings.Rules()
	limit := rules.SendLimit(move.Wallet)
	switch {
	case rules.DeniedUsers[move.UserID]:
		return problem.New(problem.Forbidden, "sender_id: is on the deny list, and cannot send")
	case *rules.RolledBack:
		return errRolledBack
	case !*rules.Sending:
		return errSendingOff
	case limit.MaxPacketAmount > 0 && move.Packet.Amount > limit.MaxPacketAmount:
		return problem.New(problem.LimitExceeded, "amount: is %d, and the largest packet in %s is %d", move.Packet.Amount, move.Currency, limit.MaxPacketAmount)
	}
	from, to := s.day(move.No.Time().In(s.Zone).Date())
	move.Allowance = ledger.Allowance{From: from, To: to, Count: limit.DailyCount, Amount: limit.DailyAmount}
	return nil
}

// day is the bounds of a date in the configured zone.
func (s *Service) day(year int, month time.Month, day int) (from, to time.Time) {
	start := func(day int) time.Time {
		midnight := time.Date(year, month, day, 0, 0, 0, 0, s.Zone)
		if midnight.Hour() == 23 { // summer time skipped midnight, so the day starts at the change
			_, midnight = midnight.ZoneBounds()
		}
		return midnight
	}
	return start(day), start(day + 1)
}

func (s *Service) sentBefore(ctx context.Context, no packet.No) (*packet.Packet, error) {
	statuses, err := s.Ledger.Statuses(ctx, []packet.No{no})
	if err != nil || len(statuses) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("packet number %d has an idempotency key but no row: %w", no, packet.ErrDamaged))
	}
	return statuses[0].Packet, nil
}
