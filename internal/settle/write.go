package settle

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/clock"
	"hongbao/internal/sqldb"
	"hongbao/internal/wallets"
)

const (
	writeInterval = 50 * time.Millisecond
	// The longer a bucket waits, the more of its credits share a page. It waits until no credit has come for stillness,
	// or for longestWait, or until the backlog is half of its bound.
	stillness, longestWait = 500 * time.Millisecond, 30 * time.Second
	// groupCredits is about what one transaction writes. A send may wait for it.
	groupCredits = 1500
	// With two writers, one sorts while the other writes. A group for each is chosen groupsAhead times over.
	writers, groupsAhead = 2, 4
	trimInterval         = 250 * time.Millisecond
)

// walletWriter decides when credits are written to their wallets.
type walletWriter struct {
	settler *Settler
	credits *wallets.Follower
	// heldBuckets have a wallet that could not be locked, so each goes alone.
	heldBuckets batch.Suspects[int]

	seq                  int64
	creditedAt, tidiedAt time.Time
}

// WriteWallets writes credits to their wallets, until the context ends.
func (s *Settler) WriteWallets(ctx context.Context) {
	w := &walletWriter{settler: s, credits: s.reader.Unwritten}
	for range clock.Ticks(ctx, writeInterval) {
		for more := true; more && ctx.Err() == nil; {
			more = w.step(ctx)
		}
	}
}

// step reports whether it made progress.
func (w *walletWriter) step(ctx context.Context) bool {
	work, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	now := time.Now()
	if seq := w.credits.Seq(); seq != w.seq || w.settler.reader.Unsettled.Count() > 0 {
		w.seq, w.creditedAt = seq, now
	}
	if now.Sub(w.tidiedAt) >= trimInterval {
		w.tidiedAt = now
		w.settler.complain(ctx, w.tidy(work))
	}
	if w.credits.Count() == 0 {
		return false
	}
	groups := w.chooseGroups(now)
	queue := make(chan []int, len(groups))
	for _, group := range groups {
		queue <- group
	}
	close(queue)
	var running sync.WaitGroup
	var wrote atomic.Bool
	for range writers {
		running.Go(func() {
			for group := range queue {
				progress, err := w.write(work, group)
				wrote.CompareAndSwap(false, progress)
				w.settler.complain(ctx, err)
			}
		})
	}
	running.Wait()
	return wrote.Load()
}

// tidy drops what any node has written, from memory and from the log.
func (w *walletWriter) tidy(ctx context.Context) error {
	if err := w.credits.Trim(ctx); err != nil {
		return err
	}
	return w.credits.Prune(ctx)
}

func (w *walletWriter) chooseGroups(now time.Time) (groups [][]int) {
	isUrgent := now.Sub(w.creditedAt) >= stillness || 2*w.settler.reader.Backlog() >= w.settler.MaxBacklog
	anyHeld := w.heldBuckets.Any()
	var group []int
	var held [][]int
	size := 0
	for _, backlog := range w.credits.Backlogs() {
		if !isUrgent && now.Sub(backlog.Since) < longestWait || len(groups) == writers*groupsAhead {
			break
		}
		if anyHeld && w.heldBuckets.Has(backlog.Bucket) {
			held = append(held, []int{backlog.Bucket})
			continue
		}
		group, size = append(group, backlog.Bucket), size+backlog.Count
		if size >= groupCredits || len(group) == sqldb.MaxList {
			groups, group, size = append(groups, group), nil, 0
		}
	}
	if len(group) > 0 {
		groups = append(groups, group)
	}
	return append(groups, held...)
}

func (w *walletWriter) write(ctx context.Context, buckets []int) (progress bool, err error) {
	progress, err = w.credits.Write(ctx, buckets)
	if sqldb.IsLockTimeout(err) {
		w.heldBuckets.Add(buckets...)
	} else if err == nil {
		w.heldBuckets.Clear(buckets...)
	}
	return progress, err
}
