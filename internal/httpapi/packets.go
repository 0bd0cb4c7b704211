package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

func (s *Server) packetRoutes() []route {
	return []route{
		endpoint(route{
			method: http.MethodPost, path: "/v1/packets", status: http.StatusCreated,
			id: "sendPacket", summary: "Send a packet", params: []*huma.Param{keyParam},
			description: "Moves the amount out of the sender's wallet, and splits it into shares.",
		}, s.sendPacket),
		endpoint(route{
			method: http.MethodGet, path: "/v1/packets/{id}", access: keyOrToken, id: "getPacket", summary: "Read a packet",
		}, s.getPacket),
		endpoint(route{
			method: http.MethodGet, path: "/v1/packets/{id}/claims", access: keyOrToken,
			id: "listPacketClaims", summary: "List a packet's claims, in the order of its shares", params: []*huma.Param{limitParam, cursorParam},
		}, s.listClaims),
		endpoint(route{
			method: http.MethodPost, path: "/v1/packets/{id}/cancel", id: "cancelPacket", summary: "Cancel a packet and refund the rest",
			description: "Safe to repeat. A packet that has already ended stays as it is.",
		}, s.cancelPacket),
	}
}

var errNotInAudience = problem.New(problem.Forbidden, "id: this packet is not for the token's user")

// pathPacket is the packet that the path names, if the caller may see it.
func (s *Server) pathPacket(ctx context.Context, c call) (*packet.Packet, error) {
	p, err := s.Service.Packet(ctx, packet.ID(c.Params("id")))
	if err == nil && !c.Server && !p.Admits(c.User) {
		return nil, errNotInAudience
	}
	return p, err
}

func (s *Server) sendPacket(ctx context.Context, c call, in *SendRequest) (Packet, error) {
	p, err := s.Service.Send(ctx, c.idempotencyKey(), in.order())
	if err != nil {
		return Packet{}, err
	}
	return viewPacket(p.Fresh(), c.Caller, p.CreatedAt()), nil // as it was then, so that a repeat gets the same answer
}

func (s *Server) getPacket(ctx context.Context, c call, _ *none) (Packet, error) {
	p, err := s.pathPacket(ctx, c)
	if err != nil {
		return Packet{}, err
	}
	status, settling, err := s.Service.Status(ctx, p)
	view := viewPacket(status, c.Caller, s.Service.Now())
	view.Settling = settling
	return view, err
}

func (s *Server) listClaims(ctx context.Context, c call, _ *none) (page Page[Claim], err error) {
	p, err := s.pathPacket(ctx, c)
	if err != nil {
		return page, err
	}
	var fromSlot int32
	limit, err := c.paging(&fromSlot)
	if err != nil {
		return page, err
	}
	claims, settling, err := s.Service.Claims(ctx, p, int(fromSlot), limit+1)
	return newPage(claims, limit, settling,
		func(win packet.Win) Claim { return viewClaim(p.ID, win) },
		func(win packet.Win) any { return int32(win.Slot + 1) }), err
}

func (s *Server) cancelPacket(ctx context.Context, c call, _ *none) (Packet, error) {
	p, err := s.pathPacket(ctx, c)
	if err != nil {
		return Packet{}, err
	}
	status, err := s.Service.Cancel(ctx, p)
	if err != nil {
		return Packet{}, err
	}
	return viewPacket(status, c.Caller, s.Service.Now()), nil
}
