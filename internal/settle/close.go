package settle

import (
	"context"
	"fmt"
	"slices"
	"time"

	"hongbao/internal/clock"
	"hongbao/internal/journal"
	"hongbao/internal/packet"
)

const sweepInterval, passWait = 200 * time.Millisecond, 500 * time.Millisecond

// Close ends packets that are due, at most journal.MaxPackets, and refunds what nobody claimed.
// It returns those that it must be called for again, because their wins are still being settled.
func (s *Settler) Close(ctx context.Context, nos []packet.No) (waiting []packet.No, err error) {
	// Seal first: once that commits, no win can appear that the refund would miss.
	if err := s.journal.Seal(ctx, nos); err != nil {
		return nil, fmt.Errorf("seal packets: %w", err)
	}
	if waiting, err = s.awaitSettled(ctx, nos); err != nil {
		return nil, fmt.Errorf("look for unsettled wins: %w", err)
	}
	drained := slices.DeleteFunc(slices.Clone(nos), func(no packet.No) bool { return slices.Contains(waiting, no) })
	if len(drained) > 0 {
		closed, err := s.ledger.Refund(ctx, drained)
		if err != nil {
			return nil, fmt.Errorf("refund packets: %w", err)
		}
		s.announce(closed)
	}
	return waiting, nil
}

// awaitSettled gives sealed packets one pass, if they need it, and returns those that still have wins to settle.
func (s *Settler) awaitSettled(ctx context.Context, nos []packet.No) (waiting []packet.No, err error) {
	if err := s.reader.Refresh(ctx); err != nil {
		return nil, err
	}
	waiting = slices.DeleteFunc(slices.Clone(nos), func(no packet.No) bool { return len(s.reader.Unsettled.Of(no)) == 0 })
	if len(waiting) == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, passWait)
	defer cancel()
	if done := s.passes.await(ctx, waiting); done != nil {
		return done.left(waiting), nil
	}
	return waiting, nil
}

// Sweep closes packets as they fall due, until the context ends. That includes those whose time
// came while no server ran, and those that a crash left half closed.
func (s *Settler) Sweep(ctx context.Context) {
	s.closing = s.isolateClosing(ctx)
	defer s.closing.Close()
	for range clock.Ticks(ctx, sweepInterval) {
		s.complain(ctx, s.closeDue(ctx))
	}
}

func (s *Settler) closeDue(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	for skip := 0; ctx.Err() == nil && !s.refundsHeld(); {
		due, err := s.ledger.Due(ctx, skip, journal.MaxPackets)
		if err != nil || len(due) == 0 {
			return err
		}
		closed, err := s.closeTogether(ctx, due)
		if err != nil || len(due) < journal.MaxPackets {
			return err
		}
		skip += len(due) - closed
	}
	return nil
}

func (s *Settler) refundsHeld() bool { return s.Held != nil && s.Held() }
