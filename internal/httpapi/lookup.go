package httpapi

import (
	"context"
	"net/http"

	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

const maxLookup = 200

// LookupRequest names the packets of a chat's history.
type LookupRequest struct {
	IDs    []packet.ID `json:"ids" maxItems:"200" nullable:"false"`
	UserID string      `json:"user_id,omitzero" doc:"Adds this user's view. A token's own user by default." example:"bob"`
}

func (s *Server) lookupRoutes() []route {
	return []route{endpoint(route{
		method: http.MethodPost, path: "/v1/packets/lookup", access: keyOrToken, id: "lookUpPackets", summary: "Read many packets at once",
		description: "In the order asked for, without `recipients`. Those that do not exist, or that the token may not see, are left out.",
	}, s.lookUp)}
}

func (s *Server) lookUp(ctx context.Context, c call, in *LookupRequest) (page Page[Packet], err error) {
	user, err := c.viewer(in.UserID)
	switch {
	case err != nil:
		return page, err
	case in.IDs == nil:
		return page, problem.Invalid("ids", "is required")
	case len(in.IDs) > maxLookup:
		return page, problem.Invalid("ids", "has %d items; the limit is %d", len(in.IDs), maxLookup)
	}
	found, err := s.Service.Engine.Packets(ctx, in.IDs...)
	if err != nil {
		return page, err
	}
	packets := make([]*packet.Packet, 0, len(in.IDs))
	for _, id := range in.IDs {
		if p := found[id]; p != nil && c.maySee(p) {
			packets = append(packets, p)
		}
	}
	views, err := s.Service.View(ctx, user, packets...)
	page.Items = make([]Packet, len(views))
	for i, view := range views {
		page.Items[i] = s.viewFor(c, user, view)
		page.Items[i].Recipients = nil
	}
	return page, err
}
