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
	Claims []packet.Win
}

// View reads packets in a few queries, however many they are. The user may be empty.
func (s *Service) View(ctx context.Context, user string, packets ...*packet.Packet) (views []View, err error) {
	if len(packets) == 0 {
		return nil, nil
	}
	if err := s.Reader.Sync(ctx); err != nil {
		return nil, err
	}
	// Claims first: progress that is read later includes them.
	var claims map[packet.No][]packet.Win
	if user != "" {
		if claims, err = s.Reader.Holdings(ctx, packets, []string{user}); err != nil {
			return nil, err
		}
	}
	statuses, err := s.Reader.Statuses(ctx, packets)
	for _, status := range statuses {
		views = append(views, View{status, claims[status.No]})
	}
	return views, err
}

// Status reads where a packet stands.
func (s *Service) Status(ctx context.Context, p *packet.Packet) (packet.Status, error) {
	views, err := s.View(ctx, "", p)
	if err != nil {
		return packet.Status{}, err
	}
	return views[0].Status, nil
}

// List lists packets, newest first.
func (s *Service) List(ctx context.Context, filter ledger.Filter, before packet.No, limit int) ([]packet.Status, bool, error) {
	return settled(ctx, s, func() ([]packet.Status, error) { return s.Ledger.List(ctx, filter, before, limit) })
}

// Claims lists a packet's claims in slot order: everyone's, or only those of the given user.
// The first page is part of opening the packet, so it does not give way under load.
func (s *Service) Claims(ctx context.Context, p *packet.Packet, user string, fromSlot, limit int) ([]packet.Win, error) {
	read := func() ([]packet.Win, error) {
		if user == "" {
			return s.Reader.Claims(ctx, p, fromSlot, limit)
		}
		if err := s.Reader.Sync(ctx); err != nil {
			return nil, err
		}
		own, err := s.Reader.Holdings(ctx, []*packet.Packet{p}, []string{user})
		claims := slices.DeleteFunc(own[p.No], func(claim packet.Win) bool { return claim.Slot < fromSlot })
		return claims[:min(len(claims), limit)], err
	}
	if fromSlot == 0 && *s.Settings.Rules().History {
		return read()
	}
	return givingWay(ctx, s, nil, read)
}
