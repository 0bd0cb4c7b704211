package service

import (
	"context"
	"time"

	"hongbao/internal/events"
	"hongbao/internal/outbox"
	"hongbao/internal/problem"
)

// EventCursor is where a reader of events stands.
type EventCursor struct{ Era, Position int64 }

// EventPage is events in order, and where to go on.
type EventPage struct {
	Messages []events.Message
	Next     EventCursor
	More     bool
	Settling bool
}

// Events reads from a cursor or, without one, from a time. It refuses a cursor from which it would skip any.
// Payouts may depend on it, so unlike other lists it does not give way under load.
func (s *Service) Events(ctx context.Context, cursor *EventCursor, since time.Time, limit int) (page EventPage, err error) {
	if *s.Settings.Rules().Held {
		return page, errHeld
	}
	page.Settling = s.Settler.CatchUp(ctx)
	if err := s.Ledger.Outbox.Sequence(ctx); err != nil {
		return page, err
	}
	feed, err := s.Ledger.Outbox.Feed(ctx)
	if err == nil {
		err = s.Ledger.Verify(ctx)
	}
	page.Next = EventCursor{feed.Era, feed.First}
	switch {
	case err != nil:
	case cursor != nil && (cursor.Era != feed.Era || cursor.Position > feed.Next):
		err = problem.New(problem.WrongState, "cursor: is from before the database went back in time; start again with `since`, and ignore the event ids that you have")
	case cursor != nil && cursor.Position < feed.First:
		err = problem.New(problem.WrongState, "cursor: the events after it are no longer kept; start again without it")
	case cursor != nil:
		page.Next = *cursor
	case !since.IsZero():
		page.Next.Position, err = s.Ledger.Outbox.PositionAt(ctx, since)
	}
	if err != nil {
		return page, err
	}
	page.Messages, err = events.Read(ctx, s.Ledger, page.Next.Position, limit)
	page.Next.Position += int64(len(page.Messages))
	page.More = page.Next.Position < feed.Next
	return page, err
}

// SinkStatus is how one sink is doing.
type SinkStatus struct {
	outbox.Sink
	Backlog int64
	Oldest  time.Time // of the events that it lacks
}

// Sinks reads every sink's backlog.
func (s *Service) Sinks(ctx context.Context) ([]SinkStatus, error) {
	sinks, err := s.Ledger.Outbox.Sinks(ctx)
	if err != nil || len(sinks) == 0 {
		return nil, err
	}
	feed, err := s.Ledger.Outbox.Feed(ctx)
	if err != nil {
		return nil, err
	}
	statuses := make([]SinkStatus, len(sinks))
	for i, sink := range sinks {
		first, err := s.Ledger.Outbox.Events(ctx, sink.Next, 1)
		if err != nil {
			return nil, err
		}
		if statuses[i] = (SinkStatus{Sink: sink, Backlog: feed.Next - sink.Next}); len(first) > 0 {
			statuses[i].Oldest = first[0].At()
		}
	}
	return statuses, nil
}
