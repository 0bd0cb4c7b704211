package service

import (
	"context"
	"time"

	"hongbao/internal/packet"
)

// Backlog is how far settlement is behind, over all nodes.
type Backlog struct {
	Wins     int
	Age      time.Duration // of the oldest unsettled win
	Frozen   int           // packets, those in doubt included
	Doubtful int
}

// Backlog reads the journal without hurrying settlement, so that watching a burst does not slow it.
func (s *Service) Backlog(ctx context.Context) (b Backlog, err error) {
	var oldest time.Time
	if b.Wins, oldest, err = s.Journal.Depth(ctx); err != nil {
		return b, err
	}
	if !oldest.IsZero() {
		b.Age = max(s.Now().Sub(oldest), 0)
	}
	if b.Frozen, err = s.Ledger.Count(ctx, packet.Frozen); err != nil || b.Frozen == 0 {
		return b, err
	}
	b.Doubtful, err = s.Ledger.CountDoubtful(ctx)
	return b, err
}
