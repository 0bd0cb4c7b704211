package service

import (
	"context"
	"slices"

	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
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

// View is where a packet stands, and what one user holds of it.
type View struct {
	packet.Status
	Settling bool // it may lack recent wins
	Claims   []packet.Win
}

// View reads packets in two queries, however many they are. The user may be empty.
func (s *Service) View(ctx context.Context, user string, packets ...*packet.Packet) (views []View, err error) {
	if len(packets) == 0 {
		return nil, nil
	}
	nos := make([]packet.No, len(packets))
	for i, p := range packets {
		nos[i] = p.No
	}
	settling := s.Settler.CatchUp(ctx, nos...)
	// Claims first: progress that is read later includes them.
	var claims map[packet.No][]packet.Win
	if user != "" {
		if claims, err = s.Ledger.ClaimsOn(ctx, user, nos); err != nil {
			return nil, err
		}
	}
	progresses, err := s.Ledger.Progresses(ctx, nos)
	for _, p := range packets {
		progress := progresses[p.No]
		views = append(views, View{packet.Status{Packet: p, Progress: progress}, settling && progress.State.Live(), claims[p.No]})
	}
	return views, err
}

// Status reads where a packet stands. settling says that it may lack recent wins.
func (s *Service) Status(ctx context.Context, p *packet.Packet) (status packet.Status, settling bool, err error) {
	views, err := s.View(ctx, "", p)
	if err != nil {
		return status, false, err
	}
	return views[0].Status, views[0].Settling, nil
}

// List lists packets, newest first.
func (s *Service) List(ctx context.Context, filter ledger.Filter, before packet.No, limit int) ([]packet.Status, bool, error) {
	return history(ctx, s, nil, func() ([]packet.Status, error) { return s.Ledger.List(ctx, filter, before, limit) })
}

// Claims lists a packet's claims in slot order: everyone's, or only those of the given user.
func (s *Service) Claims(ctx context.Context, p *packet.Packet, user string, fromSlot, limit int) ([]packet.Win, bool, error) {
	nos := []packet.No{p.No}
	return history(ctx, s, nos, func() ([]packet.Win, error) {
		if user == "" {
			return s.Ledger.Claims(ctx, p.No, fromSlot, limit)
		}
		own, err := s.Ledger.ClaimsOn(ctx, user, nos)
		claims := slices.DeleteFunc(own[p.No], func(claim packet.Win) bool { return claim.Slot < fromSlot })
		return claims[:min(len(claims), limit)], err
	})
}
