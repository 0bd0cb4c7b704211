package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"hongbao/internal/packet"
)

// RainRequest asks for a rain.
type RainRequest struct {
	Offer
	Duration       int     `json:"duration" minimum:"1" maximum:"2592000" doc:"Seconds that it rains." example:"30"`
	Drops          int     `json:"drops" minimum:"1" maximum:"100000" doc:"Drops that each user sees, numbered from 0." example:"20"`
	WinChance      float64 `json:"win_chance" exclusiveMinimum:"0" maximum:"1" doc:"The chance that a drop holds a share." example:"0.1"`
	MaxWinsPerUser *int    `json:"max_wins_per_user,omitzero" minimum:"1" doc:"1 by default."`
}

func (s *Server) rainRoutes() []route {
	const kind = packet.RainKind
	return []route{
		endpoint(route{
			method: http.MethodPost, path: "/v1/rains", status: http.StatusCreated, id: "createRain", summary: "Schedule a rain",
			description: "Moves the budget out of the sender's wallet. What is left comes back 5 seconds after the rain ends.",
			params:      []*huma.Param{keyParam},
		}, s.createRain),
		endpoint(route{
			method: http.MethodGet, path: "/v1/rains", id: "listRains", summary: "List rains, newest first", params: filterParams,
		}, s.listPackets(kind)),
		endpoint(route{
			method: http.MethodGet, path: "/v1/rains/{id}", access: keyOrToken, kind: kind,
			id: "getRain", summary: "Read a rain", params: []*huma.Param{userParam},
		}, s.getPacket),
		s.claimsRoute(route{
			method: http.MethodGet, path: "/v1/rains/{id}/claims", access: keyOrToken, kind: kind,
			id: "listRainClaims", summary: "List a rain's claims", description: "A user token sees only its own.",
			params: []*huma.Param{limitParam, cursorParam},
		}),
		endpoint(route{
			method: http.MethodPost, path: "/v1/rains/{id}/pause", kind: kind, id: "pauseRain", summary: "Pause a rain",
			description: "Once this has answered, no node gives a new win. The rain's clock runs on.",
		}, s.setPaused(true)),
		endpoint(route{
			method: http.MethodPost, path: "/v1/rains/{id}/resume", kind: kind, id: "resumeRain", summary: "Resume a paused rain",
		}, s.setPaused(false)),
		endpoint(route{
			method: http.MethodPost, path: "/v1/rains/{id}/cancel", kind: kind, id: "cancelRain", summary: "Cancel a rain and refund the rest",
		}, s.cancelPacket),
	}
}

func (s *Server) createRain(ctx context.Context, c call, in *RainRequest) (Packet, error) {
	order, err := in.order()
	if err != nil {
		return Packet{}, err
	}
	order.Rain = &packet.Rain{Seconds: in.Duration, Drops: in.Drops, WinChance: in.WinChance, MaxWins: 1}
	orDefault(&order.Rain.MaxWins, in.MaxWinsPerUser)
	return s.send(ctx, c, order)
}

func (s *Server) setPaused(paused bool) func(context.Context, call, *none) (Packet, error) {
	return func(ctx context.Context, c call, _ *none) (Packet, error) {
		p, err := s.pathPacket(ctx, c)
		if err != nil {
			return Packet{}, err
		}
		status, err := s.Service.SetPaused(ctx, p, paused)
		if err != nil {
			return Packet{}, err
		}
		return s.viewPacket(status, false, c.Caller, s.Service.Now()), nil
	}
}
