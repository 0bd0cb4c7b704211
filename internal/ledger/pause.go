package ledger

import (
	"cmp"
	"context"

	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/sqldb"
)

// SetPaused pauses or resumes a rain, calling whileLocked while it holds the rain's row.
// The server may drop a stalled transaction, so only a nil error shows that the row was held throughout.
func (l *Ledger) SetPaused(
	ctx context.Context, no packet.No, paused bool, whileLocked func() error,
) (progress packet.Progress, err error) {
	err = l.db.Write(ctx, func(tx sqldb.Session) error {
		statuses, err := lockStatuses(tx, []packet.No{no}, tx.ForUpdate)
		if err != nil || len(statuses) == 0 {
			return cmp.Or(err, packet.ErrDamaged)
		}
		status := &statuses[0]
		if !status.State.Live() || status.IsDue(l.now()) {
			return problem.New(problem.WrongState, "the rain is %s, so it can be neither paused nor resumed", status.Ending())
		}
		status.State = packet.Open
		if paused {
			status.State = packet.Paused
		}
		if err := whileLocked(); err != nil {
			return err
		}
		progress = status.Progress
		return writeProgress(tx, statuses)
	})
	return progress, err
}
