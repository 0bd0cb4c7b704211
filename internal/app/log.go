package app

import (
	"context"
	"io"
	"log/slog"
	"sync"
	"time"
)

// NewLogger writes JSON lines. An outage makes every request fail, so each warning appears at most once a second.
func NewLogger(to io.Writer) *slog.Logger {
	return slog.New(&throttle{Handler: slog.NewJSONHandler(to, nil), warnings: map[string]*warning{}})
}

type throttle struct {
	slog.Handler
	mu       sync.Mutex
	warnings map[string]*warning // by message, of which the program has a fixed set
}

type warning struct {
	loggedAt time.Time
	skipped  int
}

func (t *throttle) Handle(ctx context.Context, record slog.Record) error {
	if record.Level != slog.LevelWarn || t.admit(&record) {
		return t.Handler.Handle(ctx, record)
	}
	return nil
}

func (t *throttle) admit(record *slog.Record) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	last := t.warnings[record.Message]
	if last != nil && record.Time.Sub(last.loggedAt) < time.Second {
		last.skipped++
		return false
	}
	if last != nil && last.skipped > 0 {
		record.Add("skipped", last.skipped)
	}
	t.warnings[record.Message] = &warning{loggedAt: record.Time}
	return true
}
