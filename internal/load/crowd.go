package load

import (
	"context"
	"fmt"
	"time"

	"hongbao/client"
)

const (
	doubleTapOneIn = 10
	// tooLate leaves a tap half a second to arrive while its drop can be caught.
	tooLate = client.CatchWindow - 2*dropInterval - 500*time.Millisecond
)

// retriedMiss is a drop that was missed and tapped again. The times are the rain's age at the first tap.
type retriedMiss struct {
	tap
	sent, answered time.Duration
}

// tapOnSchedule spreads the crowd's taps evenly over the rain, with the users in turn.
func (w *worker) tapOnSchedule(ctx context.Context) {
	users, taps := uint32(w.opts.Users), float64(w.opts.Users*w.opts.Taps)
	for n, count := w.nextUsers(1); count > 0 && float64(n) < taps; n, count = w.nextUsers(1) {
		position := float64(n) * float64(w.opts.drops()) / taps // in drops
		t := tap{user: n % users, drop: uint32(position)}
		wait := time.Duration((position+1)*float64(dropInterval)) - w.rain.age()
		if -wait > tooLate {
			w.late++
			continue
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
		if scramble(n)%doubleTapOneIn == 0 {
			w.catchTwice(ctx, t)
		} else {
			w.catch(ctx, t)
		}
	}
}

func (w *worker) catchTwice(ctx context.Context, t tap) {
	sent := w.rain.age()
	first := w.catch(ctx, t)
	firstOutcome, answered := string(first.outcome), w.rain.age()
	switch second := w.catch(ctx, t); {
	case second.outcome == nil: // Already counted as an error.
	case firstOutcome == client.Missed:
		w.retriedMisses = append(w.retriedMisses, retriedMiss{t, sent, answered})
	case firstOutcome == client.Won:
		w.repeatedWins++
		if second.slot != first.slot || second.amount != first.amount {
			w.brokenRepeat = fmt.Errorf("user %s won %d in slot %d with drop %d, and then heard %s with %d in slot %d",
				w.appendID(nil, t.user), first.amount, first.slot, t.drop, second.outcome, second.amount, second.slot)
		}
	}
}
