package service

import (
	"context"
	"slices"
	"time"

	"hongbao/internal/journal"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/sqldb"
)

// Cancel ends a packet and refunds what nobody claimed. One that has ended already stays as it is.
func (s *Service) Cancel(ctx context.Context, p *packet.Packet) (packet.Status, error) {
	nos := []packet.No{p.No}
	if err := s.cancel(ctx, nos); err != nil {
		return packet.Status{}, err
	}
	progresses, err := s.Ledger.Progresses(ctx, nos)
	if err == nil && progresses[p.No].State == packet.Frozen {
		err = problem.New(problem.WrongState, "the packet is frozen, and its refund is held for the operator")
	}
	return packet.Status{Packet: p, Progress: progresses[p.No]}, err
}

// cancel marks all the packets before it closes any, so that the sweeper finishes whatever it leaves.
func (s *Service) cancel(ctx context.Context, nos []packet.No) error {
	if *s.Settings.Rules().Held {
		return errHeld
	}
	nos, err := s.markCancelled(ctx, nos)
	if err != nil {
		return err
	}
	for len(nos) > 0 {
		var waiting []packet.No
		for group := range slices.Chunk(nos, journal.MaxPackets) {
			err := sqldb.RetryLocked(ctx, func() error {
				left, err := s.Settler.Close(ctx, group)
				waiting = append(waiting, left...)
				return err
			})
			if err != nil {
				return err
			}
		}
		if deadline, bounded := ctx.Deadline(); len(waiting) > 0 && bounded && time.Until(deadline) < time.Second {
			return problem.New(problem.Unavailable, "there are no more wins; the refund follows once the last ones are settled")
		}
		nos = waiting
	}
	return nil
}

// markCancelled returns the packets to close. One in doubt is left out, since it may open again and a seal is for good.
func (s *Service) markCancelled(ctx context.Context, nos []packet.No) (closing []packet.No, err error) {
	for group := range slices.Chunk(nos, journal.MaxPackets) {
		if err := sqldb.RetryLocked(ctx, func() error { return s.Ledger.MarkCancelled(ctx, group) }); err != nil {
			return nil, err
		}
		progresses, err := s.Ledger.Progresses(ctx, group)
		if err != nil {
			return nil, err
		}
		for _, no := range group {
			if !progresses[no].InDoubt() {
				closing = append(closing, no)
			}
		}
	}
	return closing, nil
}
