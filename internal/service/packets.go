package service

import (
	"context"
	"errors"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/sqldb"
)

// ErrNoPacket is the answer to an id that names nothing.
var ErrNoPacket = problem.New(problem.NotFound, "id: there is no such packet")

// Packet finds what was sent under an id.
func (s *Service) Packet(ctx context.Context, id packet.ID) (*packet.Packet, error) {
	found, err := s.Engine.Packets(ctx, id)
	if err == nil && found[id] == nil {
		err = ErrNoPacket
	}
	return found[id], err
}

// Status reads where a packet stands. settling says that it may lack recent wins.
func (s *Service) Status(ctx context.Context, p *packet.Packet) (status packet.Status, settling bool, err error) {
	settling = s.Settler.CatchUp(ctx, p.No)
	status, err = s.settledStatus(ctx, p)
	return status, settling && status.State.Live(), err
}

func (s *Service) settledStatus(ctx context.Context, p *packet.Packet) (packet.Status, error) {
	progresses, err := s.Ledger.Progresses(ctx, []packet.No{p.No})
	return packet.Status{Packet: p, Progress: progresses[p.No]}, err
}

// Claims lists a packet's claims in slot order.
func (s *Service) Claims(ctx context.Context, p *packet.Packet, fromSlot, limit int) (claims []packet.Win, settling bool, err error) {
	settling = s.Settler.CatchUp(ctx, p.No)
	claims, err = s.Ledger.Claims(ctx, p.No, fromSlot, limit)
	return claims, settling, err
}

// Cancel ends a packet and refunds what nobody claimed. One that has ended already stays as it is.
func (s *Service) Cancel(ctx context.Context, p *packet.Packet) (packet.Status, error) {
	nos := []packet.No{p.No}
	err := s.Ledger.MarkCancelled(ctx, nos)
	for errors.Is(err, sqldb.ErrLockTimeout) && ctx.Err() == nil { // a large settlement holds the packet
		err = s.Ledger.MarkCancelled(ctx, nos)
	}
	for err == nil && len(nos) > 0 {
		nos, err = s.Settler.Close(ctx, nos)
		if deadline, bounded := ctx.Deadline(); len(nos) > 0 && bounded && time.Until(deadline) < time.Second {
			err = problem.New(problem.Unavailable, "the packet gives no more wins; its refund follows once the last ones are settled")
		}
	}
	if err != nil {
		return packet.Status{}, err
	}
	status, err := s.settledStatus(ctx, p)
	if err == nil && status.State == packet.Frozen {
		err = problem.New(problem.WrongState, "the packet is frozen, and its refund is held for the operator")
	}
	return status, err
}
