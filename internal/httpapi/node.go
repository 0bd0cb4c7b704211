package httpapi

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/gofiber/fiber/v3"
	"github.com/valyala/fasthttp/fasthttpadaptor"

	"hongbao/internal/problem"
)

// Health is the answer of a node that is fit for traffic.
type Health struct {
	Status   string            `json:"status" enum:"ok,degraded" doc:"Degraded while Redis is down: grabs fail, and all else works."`
	Stores   map[string]bool   `json:"stores,omitzero" doc:"Whether each store takes this node's writes."`
	Problems map[string]string `json:"problems,omitempty" doc:"What is wrong with each store that does not."`
}

func (s *Server) nodeRoutes() []route {
	metrics := fasthttpadaptor.NewFastHTTPHandler(s.Metrics)
	document := sync.OnceValues(s.openAPI)
	return []route{
		endpoint(route{
			method: http.MethodGet, path: "/healthz", access: probe, id: "getHealth", summary: "Check that the process is alive",
		}, func(context.Context, call, *none) (Health, error) { return Health{Status: "ok"}, nil }),
		endpoint(route{
			method: http.MethodGet, path: "/readyz", access: probe, id: "getReadiness", summary: "Check that this node should get traffic",
		}, s.getReadiness),
		s.referenceRoute(),
		{
			method: http.MethodGet, path: "/metrics", status: http.StatusOK, id: "getMetrics", summary: "Read this node's Prometheus metrics",
			mediaType: fiber.MIMETextPlain,
			serve:     func(c call) error { metrics(c.RequestCtx()); return nil },
		},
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
	health, ready := s.Health(ctx)
	if !ready {
		problems := slices.Compact(slices.Sorted(maps.Values(health.Problems)))
		return Health{}, problem.New(problem.Unavailable, "%s", strings.Join(problems, "; "))
	}
	return health, nil
}
