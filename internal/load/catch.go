package load

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"hongbao/client"
)

// tap is one user's try at one drop.
type tap struct{ user, drop uint32 }

// rainTally is what one connection saw of a rain, besides wins and refusals.
type rainTally struct {
	catches, unanswered, late, repeatedWins int
	retriedMisses                           []retriedMiss
	brokenRepeat                            error
}

func (w *worker) playRain(ctx context.Context) {
	switch {
	case !w.opts.Rush:
		w.tapOnSchedule(ctx)
	case w.opts.OpenLoopRate > 0:
		w.tapWithoutWaiting()
	default:
		for !w.over.Load() {
			w.catch(ctx, w.nextRushTap())
		}
	}
}

// nextRushTap is the next user in turn, on the newest drop that has fallen for everyone.
func (t *trial) nextRushTap() tap {
	drop := min(int(t.rain.age()/dropInterval), t.opts.drops()) - 1
	return tap{user: t.grabs.Add(1) % uint32(t.opts.Users), drop: uint32(drop)}
}

// catch returns a result that is valid until the next request. It has no outcome after an error.
func (w *worker) catch(ctx context.Context, t tap) result {
	w.queueCatch(t)
	w.catches++
	sent := time.Since(w.started)
	answer, err := w.conn.exchange(ctx)
	var r result
	if err == nil {
		r, err = w.noteCatch(t, sent, answer)
	}
	if err != nil {
		w.fail(1, err)
	}
	return r
}

func (w *worker) queueCatch(t tap) {
	headers := w.conn.headers
	w.body = strconv.AppendUint(append(w.body[:0], `{"drop":`...), uint64(t.drop), 10)
	if w.rain.userHeaders != nil {
		headers = w.rain.userHeaders[t.user]
	} else {
		w.body = append(w.appendID(append(w.body, `,"user_id":"`...), t.user), '"')
	}
	w.body = append(w.body, '}')
	w.conn.queue(w.rain.catchPath, headers, nil, w.body)
}

func (w *worker) noteCatch(t tap, sent time.Duration, answer []byte) (result, error) {
	w.noteLatency(sent)
	if r, _, ok := scanResult(answer); ok {
		switch string(r.outcome) {
		case client.Won:
			w.wins = append(w.wins, win{w.hot.Load().number, r.slot, t.user, r.amount})
			return r, nil
		case client.Missed, client.LimitReached, client.SoldOut, client.Expired:
			w.refusals++
			return r, nil
		case client.AlreadyWon:
			return r, nil
		}
	}
	// No tap is early, so not_open is no fair refusal.
	return result{}, fmt.Errorf("unexpected result: %.300s", answer)
}
