package events

import (
	"context"
	"log/slog"
	"time"

	"hongbao/internal/clock"
	"hongbao/internal/outbox"
)

// Tend gives new events their positions and deletes old ones, until the context ends.
func Tend(ctx context.Context, box *outbox.Outbox, retention time.Duration, now func() time.Time, log *slog.Logger) {
	const passesPerPruning = 50
	for pass := 0; ctx.Err() == nil; pass++ {
		work, cancel := context.WithTimeout(ctx, storeTimeout)
		err := box.Sequence(work)
		if err == nil && pass%passesPerPruning == 0 {
			err = box.PruneEvents(work, now().Add(-retention))
		}
		if cancel(); err != nil && ctx.Err() == nil {
			log.Warn("the outbox could not be tended, and will be tried again", "error", err)
		}
		clock.Sleep(ctx, 2*pollInterval)
	}
}
