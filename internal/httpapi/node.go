package httpapi

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/gofiber/fiber/v3"

	"hongbao/internal/problem"
)

// Health is the answer of a node that is well.
type Health struct {
	Status string `json:"status" example:"ok"`
}

func (s *Server) nodeRoutes() []route {
	document := sync.OnceValues(s.openAPI)
	return []route{
		endpoint(route{
			method: http.MethodGet, path: "/healthz", access: probe, id: "getHealth", summary: "Check that the process is alive",
		}, func(context.Context, call, *none) (Health, error) { return Health{"ok"}, nil }),
		endpoint(route{
			method: http.MethodGet, path: "/readyz", access: probe, id: "getReadiness", summary: "Check that this node should get traffic",
		}, s.getReadiness),
		{
			method: http.MethodGet, path: "/openapi.json", access: public, status: http.StatusOK, id: "getOpenAPI", summary: "Read this document",
			serve: func(c call) error {
				text, err := document()
				c.Set(fiber.HeaderContentType, fiber.MIMEApplicationJSON)
				c.Response().SetBodyRaw(text)
				return err
			},
		},
	}
}

func (s *Server) getReadiness(ctx context.Context, _ call, _ *none) (Health, error) {
	if s.draining.Load() {
		return Health{}, problem.New(problem.Unavailable, "the node is shutting down")
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return Health{"ok"}, s.Ready(ctx)
}
