package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gofiber/fiber/v3"
	"github.com/skip2/go-qrcode"

	"hongbao/internal/ledger"
	"hongbao/internal/metrics"
	"hongbao/internal/problem"
	"hongbao/internal/service"
)

// consoleStats is this node's running totals, from which the console works out rates, and the shared backlogs.
type consoleStats struct {
	metrics.Totals
	Time           time.Time       `json:"time"`
	Stores         map[string]bool `json:"stores"`
	Sinks          []Sink          `json:"sinks"`
	BacklogWins    *int            `json:"backlog_wins"` // nil if it could not be read
	BacklogSeconds float64         `json:"backlog_seconds"`
	FrozenPackets  int             `json:"frozen_packets"`
	Held           bool            `json:"held"`
}

var textParam = queryParam("text", huma.TypeString, "What the QR code holds.")

func (s *Server) consoleTools() []route {
	return []route{
		endpoint(route{method: http.MethodGet, path: "/stats", id: "getStats"}, s.getStats),
		endpoint(route{method: http.MethodPost, path: "/preview", id: "previewSplit"}, s.previewSplit),
		endpoint(route{method: http.MethodGet, path: "/spending/{id}", id: "getSpending"}, s.getSpending),
		endpoint(route{method: http.MethodPost, path: "/audit", id: "audit"}, s.audit),
		{method: http.MethodGet, path: "/qr", id: "getQR", params: []*huma.Param{textParam}, serve: qr},
		endpoint(route{method: http.MethodPost, path: "/lists/read", id: "readList"}, readList),
	}
}

func (s *Server) getStats(ctx context.Context, c call, _ *none) (consoleStats, error) {
	health, _ := s.Health(ctx)
	sinks, _ := s.listSinks(ctx, c, nil) // Stores says why not
	stats := consoleStats{
		Totals: metrics.Read("grabPacket", "catchDrop", "grabBatch"), Time: shown(s.Service.Now()),
		Stores: health.Stores, Sinks: sinks.Items, Held: *s.Service.Settings.Rules().Held,
	}
	if backlog, err := s.Service.Backlog(ctx); err == nil {
		stats.BacklogWins, stats.BacklogSeconds, stats.FrozenPackets = &backlog.Wins, backlog.Age.Seconds(), backlog.Frozen
	}
	return stats, nil
}

func (s *Server) previewSplit(_ context.Context, _ call, in *Offer) (service.Histogram, error) {
	order, err := in.order()
	if err != nil {
		return service.Histogram{}, err
	}
	return service.Preview(order)
}

func (s *Server) getSpending(ctx context.Context, c call, _ *none) (service.Spending, error) {
	p, err := s.pathPacket(ctx, c)
	if err != nil {
		return service.Spending{}, err
	}
	return s.Service.Spending(ctx, p)
}

func (s *Server) audit(ctx context.Context, c call, _ *none) (*ledger.Report, error) {
	if err := s.logAction(c, "audit", ""); err != nil {
		return nil, err
	}
	return s.Service.Audit(ctx)
}

func qr(c call) error {
	const maxBytes, pixelsPerModule = 500, 8
	text := c.Query("text")
	if text == "" || len(text) > maxBytes {
		return problem.Invalid("text", "must have from 1 to %d bytes", maxBytes)
	}
	image, err := qrcode.Encode(text, qrcode.Medium, -pixelsPerModule)
	c.Set(fiber.HeaderContentType, "image/png")
	c.Response().SetBodyRaw(image)
	return err
}
