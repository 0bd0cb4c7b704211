package grab

import (
	"context"
	"errors"
	"time"

	"hongbao/internal/journal"
	"hongbao/internal/metrics"
	"hongbao/internal/pool"
	"hongbao/internal/sqldb"
)

// errFenceUntried keeps a packet a suspect after a batch that did not need the lock on its fence.
var errFenceUntried = errors.New("no fence was locked")

// takeBatch is the heart of the protocol: the pool decides, the journal remembers, and only then is anyone answered.
func (e *Engine) takeBatch(groups []jobGroup) error {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout) // it serves many requests
	defer cancel()
	rounds := e.take(ctx, groups)
	if err := e.price(ctx, rounds); err != nil {
		fail(rounds, err)
	}
	err := e.appendWins(ctx, rounds)
	for _, r := range rounds {
		e.conclude(r)
	}
	return err
}

func (e *Engine) take(ctx context.Context, groups []jobGroup) []*round {
	rounds, takes := make([]*round, 0, len(groups)), make([]pool.Take, 0, len(groups))
	started, now := time.Now(), e.Now()
	for _, group := range groups {
		r := newRound(group.Key, group.Items, started)
		if r != nil {
			rounds = append(rounds, r)
			takes = append(takes, r.request(now))
		}
	}
	grabs := 0
	for i, taken := range e.Pools.Take(ctx, takes) {
		rounds[i].Taken = taken
		grabs += len(takes[i].Claimants)
	}
	metrics.BatchGrabs.Observe(float64(grabs))
	return rounds
}

// appendWins commits the wins of all rounds at once. A round without wins needs its fence too:
// only the current epoch may say that nothing is left.
func (e *Engine) appendWins(ctx context.Context, rounds []*round) error {
	asking, batches := make([]*round, 0, len(rounds)), make([]journal.Batch, 0, len(rounds))
	nowUs := e.Now().UnixMicro()
	for _, r := range rounds {
		if r.Err != nil {
			continue
		}
		needsJournal := r.collectWins(nowUs)
		if needsJournal {
			asking = append(asking, r)
			batches = append(batches, journal.Batch{Winnings: r.packet.Winnings(r.wins), Epoch: r.Position.Epoch})
		}
	}
	if len(batches) == 0 {
		return errFenceUntried
	}
	fences, err := e.Reader.Unsettled.Append(ctx, batches)
	if err != nil {
		fail(asking, err)
		return err
	}
	for i, r := range asking {
		r.gate = fences[i].Gate
		if fences[i].Accepts(r.Position.Epoch) {
			r.packet.markDurable(r.Position.Epoch, r.wins)
			r.answer()
		} else {
			r.Err = pool.ErrStale
		}
	}
	return nil
}

func fail(rounds []*round, err error) {
	for _, r := range rounds {
		r.Err = err
	}
}

// conclude hands each job back with how its take ended.
func (e *Engine) conclude(r *round) {
	stale := errors.Is(r.Err, pool.ErrStale)
	switch {
	case sqldb.IsLockTimeout(r.Err): // the jobs come again, and are then tried packet by packet
	case r.Err == nil && r.Position.Cursor >= r.packet.Count:
		e.loader.watchForLostSlots(r.packet)
	case r.Err != nil && !stale:
		e.Log.Warn("grabs failed", "packet_id", r.packet.ID, "error", r.Err)
	}
	r.answerRepeats()
	for _, j := range r.jobs {
		switch {
		case r.Err == nil:
			j.handBack(stepDone)
		case r.gate == journal.Sealed || r.gate == journal.Paused:
			j.gate = r.gate
			j.handBack(gateClosed)
		case stale:
			j.handBack(poolStale)
		default:
			j.handBack(stepFailed)
		}
	}
}
