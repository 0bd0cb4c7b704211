package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"hongbao/internal/admin"
	"hongbao/internal/packet"
	"hongbao/internal/settings"
)

// Change is one thing that an operator did.
type Change struct {
	Actor     string    `json:"actor" example:"API key from 10.0.0.7"`
	Action    string    `json:"action" example:"settings"`
	Detail    string    `json:"detail" example:"user_rate: 20 to 10"`
	CreatedAt time.Time `json:"created_at"`
}

func (s *Server) settingsRoutes() []route {
	return []route{
		endpoint(route{method: http.MethodGet, path: "/v1/settings", id: "getSettings", summary: "Read the settings"}, s.getSettings),
		endpoint(route{
			method: http.MethodPut, path: "/v1/settings", id: "putSettings", summary: "Change the settings",
			description: "A field that is left out stays as it is. Every node follows within 2 seconds.",
		}, s.putSettings),
		endpoint(route{
			method: http.MethodGet, path: "/v1/settings/changes", id: "listChanges", summary: "List what operators changed, newest first",
			params: []*huma.Param{limitParam, cursorParam},
		}, s.listChanges),
	}
}

func (s *Server) getSettings(ctx context.Context, _ call, _ *none) (settings.Settings, error) {
	err := s.Service.Settings.Refresh(ctx)
	return s.Service.Settings.Rules().Settings, err
}

func (s *Server) putSettings(ctx context.Context, c call, in *settings.Settings) (settings.Settings, error) {
	return s.Service.Settings.Change(ctx, s.actor(c), *in)
}

func (s *Server) listChanges(ctx context.Context, c call, _ *none) (page Page[Change], err error) {
	before := packet.MaxNo
	limit, err := c.paging(&before)
	if err != nil {
		return page, err
	}
	actions, err := s.Service.Ledger.Admin.Actions(ctx, before, limit+1)
	return newPage(actions, limit, false, func(a admin.Action) Change {
		return Change{Actor: a.Actor, Action: a.Name, Detail: a.Detail, CreatedAt: shown(a.No.Time())}
	}, func(a admin.Action) any { return a.No }), err
}
