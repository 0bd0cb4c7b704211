package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

var (
	userParam    = queryParam("user_id", huma.TypeString, "Adds this user's view. A token's own user by default.")
	stateParam   = queryParam("state", huma.TypeString, "scheduled, open, paused, finished, expired, cancelled or frozen.")
	filterParams = []*huma.Param{
		queryParam("sender_id", huma.TypeString, "Only this sender's."), stateParam,
		queryParam("campaign", huma.TypeString, "Only this campaign's."), limitParam, cursorParam,
	}
)

func (s *Server) packetRoutes() []route {
	return []route{
		endpoint(route{
			method: http.MethodPost, path: "/v1/packets", status: http.StatusCreated,
			id: "sendPacket", summary: "Send a packet", params: []*huma.Param{keyParam},
			description: "Moves the amount out of the sender's wallet, and splits it into shares.",
		}, s.sendPacket),
		endpoint(route{
			method: http.MethodGet, path: "/v1/packets", id: "listPackets", summary: "List packets, newest first", params: filterParams,
		}, s.listPackets(packet.PlainKind)),
		endpoint(route{
			method: http.MethodGet, path: "/v1/packets/{id}", access: keyOrToken,
			id: "getPacket", summary: "Read a packet", params: []*huma.Param{userParam},
		}, s.getPacket),
		s.claimsRoute(route{
			method: http.MethodGet, path: "/v1/packets/{id}/claims", access: keyOrToken,
			id: "listPacketClaims", summary: "List a packet's claims, in the order of its shares", params: []*huma.Param{limitParam, cursorParam},
		}),
		endpoint(route{
			method: http.MethodPost, path: "/v1/packets/{id}/cancel", id: "cancelPacket", summary: "Cancel a packet and refund the rest",
			description: "Safe to repeat. A packet that has already ended stays as it is.",
		}, s.cancelPacket),
	}
}

var (
	errNotInAudience = problem.New(problem.Forbidden, "id: this packet is not for the token's user")
	errNoRain        = problem.New(problem.NotFound, "id: this is a packet, not a rain")
)

// pathPacket is the packet that the path names, if the caller may see it.
func (s *Server) pathPacket(ctx context.Context, c call) (*packet.Packet, error) {
	p, err := s.Service.Packet(ctx, packet.ID(c.Params("id")))
	switch {
	case err != nil:
		return nil, err
	case !c.maySee(p):
		return nil, errNotInAudience
	case c.route.kind != "" && c.route.kind != p.Kind():
		return nil, errNoRain
	default:
		return p, nil
	}
}

// maySee reports whether the caller may read a packet. A token may if its user can grab it, or sent it.
func (c call) maySee(p *packet.Packet) bool {
	return c.Server || p.Admits(c.User, true) || c.User == p.SenderID && !p.ServerOnly
}

// viewer is the user whose view a read should add, or empty.
func (c call) viewer(named string) (string, error) {
	if c.Server && named == "" {
		return "", nil
	}
	return c.ActAs("user_id", named)
}

func (s *Server) sendPacket(ctx context.Context, c call, in *SendRequest) (Packet, error) {
	order, err := in.order()
	if err != nil {
		return Packet{}, err
	}
	order.Passphrase = in.Passphrase
	orDefault(&order.ExpiresIn, in.ExpiresIn)
	return s.send(ctx, c, order)
}

func (s *Server) send(ctx context.Context, c call, order packet.Order) (Packet, error) {
	if c.operator != "" {
		if err := s.checkConsoleSend(order); err != nil {
			return Packet{}, err
		}
	}
	p, err := s.Service.Send(ctx, c.idempotencyKey(), order)
	if err != nil {
		return Packet{}, err
	}
	return s.viewPacket(p.Fresh(), false, c.Caller, p.CreatedAt()), nil // as it was then, so that a repeat gets the same answer
}

func (s *Server) getPacket(ctx context.Context, c call, _ *none) (Packet, error) {
	user, err := c.viewer(c.Query("user_id"))
	if err != nil {
		return Packet{}, err
	}
	p, err := s.pathPacket(ctx, c)
	if err != nil {
		return Packet{}, err
	}
	views, err := s.Service.View(ctx, user, p)
	if err != nil {
		return Packet{}, err
	}
	return s.viewFor(c, user, views[0]), nil
}

func (s *Server) listPackets(kind packet.Kind) func(context.Context, call, *none) (Page[Packet], error) {
	return func(ctx context.Context, c call, _ *none) (page Page[Packet], err error) {
		campaign, pathErr := c.pathText("campaign")
		filter := ledger.Filter{
			Kind: kind, SenderID: c.Query("sender_id"), Campaign: cmp.Or(campaign, c.Query("campaign")),
			State: packet.State(strings.ToLower(c.Query("state"))),
		}
		before := packet.MaxNo
		limit, err := c.paging(&before)
		if filter.State != "" && !slices.Contains(packet.States, filter.State) {
			err = problem.Invalid("state", "must be one of %v", packet.States)
		}
		if err = cmp.Or(pathErr, err, packet.CheckCampaign(filter.Campaign), packet.CheckLabel("sender_id", filter.SenderID, packet.MaxUserIDBytes)); err != nil {
			return page, err
		}
		statuses, settling, err := s.Service.List(ctx, filter, before, limit+1)
		now := s.Service.Now()
		return newPage(statuses, limit, settling,
			func(status packet.Status) Packet {
				return s.viewPacket(status, settling && status.State.Live(), c.Caller, now)
			},
			func(status packet.Status) any { return status.No }), err
	}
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
	return s.viewPacket(status, false, c.Caller, s.Service.Now()), nil
}
