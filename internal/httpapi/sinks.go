package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/service"
)

// Sink is a destination of events.
type Sink struct {
	Name      string    `json:"name" enum:"webhook,rabbitmq,activemq"`
	Attended  bool      `json:"attended" doc:"False if no running node is configured with it. Its events are still kept."`
	Backlog   int64     `json:"backlog" doc:"Events that it has not accepted yet."`
	OldestAt  time.Time `json:"oldest_at,omitzero" doc:"When the first of those happened."`
	Failures  int       `json:"failures" doc:"Failed deliveries since the last that worked."`
	LastError string    `json:"last_error,omitzero"`
}

// ReplayRequest moves a sink back.
type ReplayRequest struct {
	From time.Time `json:"from" doc:"Every kept event from this time on is delivered again, and perhaps a few before it."`
}

func (s *Server) sinkRoutes() []route {
	return []route{
		endpoint(route{method: http.MethodGet, path: "/v1/sinks", id: "listSinks", summary: "List the sinks and their backlogs"}, s.listSinks),
		endpoint(route{
			method: http.MethodPost, path: "/v1/sinks/{name}/replay", id: "replaySink", summary: "Deliver events to a sink again",
		}, s.replaySink),
		endpoint(route{
			method: http.MethodDelete, path: "/v1/sinks/{name}", id: "forgetSink", summary: "Stop keeping events for a sink that is no longer configured",
		}, s.forgetSink),
	}
}

func (s *Server) listSinks(ctx context.Context, _ call, _ *none) (Page[Sink], error) {
	sinks, err := s.Service.Sinks(ctx)
	return newPage(sinks, len(sinks), false, func(sink service.SinkStatus) Sink {
		return Sink{
			Name: sink.Name, Attended: sink.Attended(s.Service.Now()), Backlog: sink.Backlog, OldestAt: shown(sink.Oldest),
			Failures: sink.Failures, LastError: sink.LastError,
		}
	}, nil), err
}

func (s *Server) replaySink(ctx context.Context, c call, in *ReplayRequest) (Page[Sink], error) {
	name, err := c.sinkName()
	if err == nil && in.From.IsZero() {
		err = problem.Invalid("from", "is required")
	}
	if err == nil {
		err = s.Service.Ledger.Outbox.ReplaySink(ctx, s.actor(c), name, in.From)
	}
	if err != nil {
		return Page[Sink]{}, err
	}
	return s.listSinks(ctx, c, nil)
}

func (s *Server) forgetSink(ctx context.Context, c call, _ *none) (Page[Sink], error) {
	name, err := c.sinkName()
	if err == nil {
		err = s.Service.Ledger.Outbox.ForgetSink(ctx, s.actor(c), name)
	}
	if err != nil {
		return Page[Sink]{}, err
	}
	return s.listSinks(ctx, c, nil)
}

func (c call) sinkName() (string, error) {
	name, err := c.pathText("name")
	return strings.ToLower(name), cmp.Or(err, packet.CheckLabel("name", name, 16))
}
