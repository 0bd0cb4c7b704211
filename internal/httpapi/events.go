package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"hongbao/internal/events"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/service"
)

// Feed is a page of events.
type Feed[T any] struct {
	Page[T]
	ResumeCursor string `json:"resume_cursor" doc:"Store it, and pass it as cursor at the next poll. Unlike next_cursor it is never null."`
}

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

func (s *Server) eventRoutes() []route {
	feed := endpoint(route{
		method: http.MethodGet, path: "/v1/events", id: "listEvents", summary: "List events, oldest first",
		description: "Never skips an event: a cursor from which it would is refused with 409.",
		params:      []*huma.Param{queryParam("since", huma.TypeString, "Without a cursor: an RFC 3339 time to start at."), limitParam, cursorParam},
	}, s.listEvents)
	feed.answer = reflect.TypeFor[Feed[events.Event]]()
	return []route{
		feed,
		endpoint(route{method: http.MethodGet, path: "/v1/sinks", id: "listSinks", summary: "List the sinks and their backlogs"}, s.listSinks),
		endpoint(route{
			method: http.MethodPost, path: "/v1/sinks/{name}/replay", id: "replaySink", summary: "Deliver events to a sink again",
		}, s.replaySink),
		endpoint(route{
			method: http.MethodDelete, path: "/v1/sinks/{name}", id: "forgetSink", summary: "Stop keeping events for a sink that is no longer configured",
		}, s.forgetSink),
	}
}

func (s *Server) listEvents(ctx context.Context, c call, _ *none) (feed Feed[jsontext.Value], err error) {
	cursor := &service.EventCursor{}
	limit, err := c.paging(cursor)
	if c.Query("cursor") == "" {
		cursor = nil
	}
	var since time.Time
	// A + that was not percent-encoded arrives as a space.
	if text := c.Query("since"); text != "" && since.UnmarshalText([]byte(strings.ReplaceAll(text, " ", "+"))) != nil {
		err = problem.Invalid("since", "must be %s", expected(reflect.TypeFor[time.Time]()))
	}
	if err != nil {
		return feed, err
	}
	page, err := s.Service.Events(ctx, cursor, since, limit)
	feed.Page = newPage(page.Messages, limit, page.Settling, func(m events.Message) jsontext.Value { return m.JSON }, nil)
	if feed.ResumeCursor = encodeCursor(page.Next); page.More {
		feed.NextCursor = &feed.ResumeCursor
	}
	return feed, err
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
		err = s.Service.Ledger.ReplaySink(ctx, s.actor(c), name, in.From)
	}
	if err != nil {
		return Page[Sink]{}, err
	}
	return s.listSinks(ctx, c, nil)
}

func (s *Server) forgetSink(ctx context.Context, c call, _ *none) (Page[Sink], error) {
	name, err := c.sinkName()
	if err == nil {
		err = s.Service.Ledger.ForgetSink(ctx, s.actor(c), name)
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
