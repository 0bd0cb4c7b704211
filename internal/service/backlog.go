package service

import (
	"context"
	"time"

	"hongbao/internal/packet"
)

// Backlog is how far the deferred work is behind, over all nodes.
type Backlog struct {
	Wins      int           // in the journal
	Age       time.Duration // of the oldest of those
	Unwritten int           // wins that any deferred write still lacks
	Frozen    int           // packets, those in doubt included
	Doubtful  int
}

// Backlog does not hurry settlement, so that watching a burst does not slow it.
func (s *Service) Backlog(ctx context.Context) (b Backlog, err error) {
	if err := s.Reader.Refresh(ctx); err != nil {
		return b, err
	}
	b.Wins, b.Unwritten = s.Reader.Unsettled.Count(), s.Reader.Backlog()
	now := s.Now()
	for _, row := range s.Reader.Unsettled.Rows() {
		if len(row.Winnings) > 0 && len(row.Winnings[0].Wins) > 0 {
			b.Age = max(b.Age, now.Sub(row.Winnings[0].Wins[0].At()))
		}
	}
	if b.Frozen, err = s.Ledger.Count(ctx, packet.Frozen); err != nil || b.Frozen == 0 {
		return b, err
	}
	b.Doubtful, err = s.Ledger.CountDoubtful(ctx)
	return b, err
}
