package settle

import (
	"context"

	"hongbao/internal/batch"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// aloneLimits let each packet wait once. What finds no room is brought again by the next sweep.
var aloneLimits = batch.Limits{Workers: 3, BatchWeight: 1, GroupWeight: 1, KeyWaiting: 1, Waiting: 100_000}

// duePacket is one packet's part of a closing.
type duePacket = batch.Group[packet.No, struct{}]

// isolateClosing starts the workers that close packets one by one, after a held fence or wallet.
func (s *Settler) isolateClosing(ctx context.Context) *batch.Isolator[packet.No, struct{}] {
	return batch.NewIsolator(batch.Isolation[packet.No, struct{}]{
		Limits:       aloneLimits,
		OneKeyCauses: sqldb.IsLockTimeout,
		Alone: func(groups []duePacket) error {
			err := s.closeAlone(ctx, groups[0].Key)
			s.complain(ctx, err)
			return err
		},
	})
}

// closeTogether closes packets that are due, and returns how many it closed.
// Packets that may spoil the batch are left to the background.
func (s *Settler) closeTogether(ctx context.Context, due []packet.No) (closed int, err error) {
	if s.heldUsers.Any() {
		outlines, err := s.ledger.Outlines(ctx, due)
		if err != nil {
			return 0, err
		}
		for _, outline := range outlines {
			if s.heldUsers.Has(outline.SenderID) {
				s.closing.Suspects.Add(outline.No)
			}
		}
	}
	groups := make([]duePacket, len(due))
	for i, no := range due {
		groups[i] = duePacket{Key: no, Items: []struct{}{{}}}
	}
	s.closing.Run(groups, func(rest []duePacket) error {
		var waiting []packet.No
		if waiting, err = s.Close(ctx, batch.Keys(rest)); err == nil {
			closed = len(rest) - len(waiting)
		}
		return err
	})
	return closed, err
}

func (s *Settler) closeAlone(ctx context.Context, no packet.No) error {
	if ctx.Err() != nil || s.refundsHeld() {
		return ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	outlines, err := s.ledger.Outlines(ctx, []packet.No{no})
	if err != nil || len(outlines) == 0 {
		return err
	}
	if _, err = s.Close(ctx, []packet.No{no}); sqldb.IsLockTimeout(err) {
		s.heldUsers.Add(outlines[0].SenderID)
	} else if err == nil {
		s.heldUsers.Clear(outlines[0].SenderID)
	}
	return err
}
