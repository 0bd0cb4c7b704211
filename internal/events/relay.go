package events

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"hongbao/internal/clock"
	"hongbao/internal/ledger"
	"hongbao/internal/outbox"
)

const (
	batchEvents  = 1000
	pollInterval = 100 * time.Millisecond
	sendTimeout  = 20 * time.Second
	storeTimeout = 10 * time.Second

	firstBackoff, maxBackoff = 250 * time.Millisecond, 30 * time.Second
)

// Relay delivers the outbox to one sink. Each sink has its own, so one that is down delays no other.
type Relay struct {
	Name   string
	Sink   Sink
	Ledger *ledger.Ledger
	Log    *slog.Logger
	// Held reports whether events must wait for the operator.
	Held func() bool

	leading atomic.Bool
	pace    pace
	// pending starts at position from of an era. It is kept through failures, so that a retry is the same request.
	pending   []Message
	era, from int64
}

// Run delivers until the context ends. It never gives up.
func (r *Relay) Run(ctx context.Context) {
	defer r.Sink.Close()
	var leasing sync.WaitGroup
	defer leasing.Wait()
	leasing.Go(func() { r.keepLease(ctx) })
	r.pace = fullPace()
	for backoff := firstBackoff; ctx.Err() == nil; {
		sent, err := r.step(ctx)
		if sent {
			backoff = firstBackoff
		}
		switch {
		case err != nil && ctx.Err() == nil:
			r.noteFailure(ctx, err)
			clock.Sleep(ctx, backoff)
			backoff = min(2*backoff, maxBackoff)
		case !sent:
			clock.Sleep(ctx, pollInterval)
		}
	}
}

// step delivers one batch. It may send a part and fail too.
func (r *Relay) step(ctx context.Context) (sent bool, err error) {
	if !r.leading.Load() || r.Held() {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout+2*storeTimeout)
	defer cancel()
	if err := r.fetch(ctx); err != nil || len(r.pending) == 0 {
		return false, err
	}
	n, sendErr := r.send(ctx)
	if n == 0 {
		return false, sendErr
	}
	err = r.Ledger.Outbox.AdvanceSink(ctx, r.Name, r.era, r.from, r.from+int64(n))
	r.pending, r.from = r.pending[n:], r.from+int64(n)
	return err == nil, errors.Join(sendErr, err)
}

// fetch follows the stored position, which a replay or another node may have moved. In a new era
// the same positions hold other events, so the era is read before them.
func (r *Relay) fetch(ctx context.Context) error {
	feed, err := r.Ledger.Outbox.Feed(ctx)
	if err != nil {
		return err
	}
	sinks, err := r.Ledger.Outbox.Sinks(ctx)
	i := slices.IndexFunc(sinks, func(s outbox.Sink) bool { return s.Name == r.Name })
	if err != nil || i < 0 {
		return err
	}
	if r.era != feed.Era || r.from != sinks[i].Next || r.from+int64(len(r.pending)) > feed.Next {
		r.pending, r.era, r.from = nil, feed.Era, sinks[i].Next
	}
	if len(r.pending) == 0 && r.from < feed.Next {
		r.pending, err = Read(ctx, r.Ledger, r.from, batchEvents)
	}
	return err
}

// send offers the sink as many of the pending events as it is likely to take.
func (r *Relay) send(ctx context.Context) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	batch, started := r.pending[:min(len(r.pending), r.pace.events)], time.Now()
	n, err := r.Sink.Send(ctx, batch)
	switch {
	case err == nil:
		r.pace.delivered(n, time.Since(started))
	case errors.Is(err, errRefused):
		r.pace.refused(n)
	default:
		r.pace.failed(len(batch), time.Since(started))
		r.Sink.Close()
	}
	return n, err
}

func (r *Relay) noteFailure(ctx context.Context, err error) {
	r.Log.Warn("events could not be delivered to "+r.Name+", and will be tried again", "error", err)
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	quoted := strconv.Quote(fmt.Sprintf("%.500s", err))                // a broker's words may be any bytes
	_ = r.Ledger.Outbox.FailSink(ctx, r.Name, quoted[1:len(quoted)-1]) // it is in the log
}

// keepLease makes one node at a time deliver. Should two overlap, some events arrive twice.
func (r *Relay) keepLease(ctx context.Context) {
	owner := rand.Int64()
	renew := func(length time.Duration) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), outbox.SinkLease)
		defer cancel()
		held, err := r.Ledger.Outbox.LeaseSink(ctx, r.Name, owner, length)
		r.leading.Store(held)
		if err != nil {
			r.Log.Warn("this node could not take its turn to deliver events to "+r.Name, "error", err)
			_ = r.Ledger.Outbox.AddSink(ctx, r.Name) // in case it was forgotten while this node was away
		}
	}
	for range clock.Ticks(ctx, outbox.SinkLease/4) {
		renew(outbox.SinkLease)
	}
	renew(0)
}
