// Package batch turns concurrent calls into batches, so that a round trip or a commit is paid for once.
package batch

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Errors of Add.
var (
	ErrFull   = errors.New("too much is waiting")
	ErrClosed = errors.New("shutting down")
)

// Limits bound a queue. Weights are in the caller's unit, such as grabs.
type Limits struct {
	Workers     int
	BatchKeys   int // keys in one batch
	BatchWeight int // weight of one batch
	GroupWeight int // weight of one key in one batch
	KeyWaiting  int // weight that may wait under one key
	Waiting     int // weight that may wait in all
	// MaxWait, if set, refuses items under a key whose oldest has waited longer: a quick no beats a growing wait.
	MaxWait time.Duration
	// Overlap, if set, lets another worker start on a key that is being worked on, once this much waits under it.
	Overlap int
	// Linger, if set, is how long a batch may wait to reach LingerWeight, while the Crowd is large.
	Crowd        *Crowd
	Linger       time.Duration
	LingerWeight int
}

// Group is the items of one key in a batch, oldest first.
type Group[K comparable, T any] struct {
	Key   K
	Items []T
}

// Keys lists the keys of a batch.
func Keys[K comparable, T any](groups []Group[K, T]) []K {
	keys := make([]K, len(groups))
	for i, group := range groups {
		keys[i] = group.Key
	}
	return keys
}

// Queue hands whatever is waiting to the next free worker, at once unless the crowd is large. Keys take turns, so a
// flood on one cannot starve the others, and without Overlap no two workers hold the same key.
type Queue[K comparable, T any] struct {
	limits  Limits
	workers sync.WaitGroup
	start   time.Time
	// strainedAt is when an item last met a wait of over half of MaxWait, or a full queue.
	strainedAt atomic.Int64

	mu        sync.Mutex
	wake      sync.Cond
	lanes     map[K]*lane[K, T] // keys that are waiting or being worked on
	turns     []*lane[K, T]     // lanes that wait for a worker
	waiting   int
	closed    bool
	lingering bool // a worker waits for more, and the others leave the batch to it
}

type lane[K comparable, T any] struct {
	key     K
	items   []T
	tickets []ticket
	waiting int
	workers int // that hold the key
	inTurns bool
	// Most keys have one item at a time, which then needs no allocation of its own.
	firstItem   [1]T
	firstTicket [1]ticket
}

type ticket struct {
	weight  int
	addedAt time.Duration
}

// NewQueue starts the workers, which call run with each batch.
func NewQueue[K comparable, T any](limits Limits, run func([]Group[K, T])) *Queue[K, T] {
	q := &Queue[K, T]{limits: limits, start: time.Now().Add(-time.Hour), lanes: map[K]*lane[K, T]{}}
	q.wake.L = &q.mu
	for range limits.Workers {
		q.workers.Go(func() {
			for groups := q.next(nil); groups != nil; groups = q.next(groups) {
				run(groups)
				// With the processors busy, callers that are about to add something go first, and join the next batch.
				runtime.Gosched()
			}
		})
	}
	return q
}

// Add queues an item without blocking.
func (q *Queue[K, T]) Add(key K, item T, weight int) error {
	now := time.Since(q.start)
	q.mu.Lock()
	defer q.mu.Unlock()
	l := q.lanes[key]
	var wait time.Duration
	if l != nil && len(l.items) > 0 && q.limits.MaxWait > 0 {
		if wait = now - l.tickets[0].addedAt; wait > q.limits.MaxWait/2 {
			q.strainedAt.Store(int64(now))
		}
	}
	switch {
	case q.closed:
		return ErrClosed
	case q.waiting >= q.limits.Waiting || l != nil && l.waiting >= q.limits.KeyWaiting || wait > q.limits.MaxWait:
		q.strainedAt.Store(int64(now))
		return ErrFull
	case l == nil:
		l = &lane[K, T]{key: key}
		l.items, l.tickets = l.firstItem[:0], l.firstTicket[:0]
		q.lanes[key] = l
	}
	l.items, l.tickets = append(l.items, item), append(l.tickets, ticket{weight, now})
	l.waiting += weight
	q.waiting += weight
	if q.offer(l) {
		q.wake.Signal()
	}
	return nil
}

// offer puts a lane in line for a worker, if it should be and is not.
func (q *Queue[K, T]) offer(l *lane[K, T]) bool {
	if l.inTurns || len(l.items) == 0 || l.workers > 0 && (q.limits.Overlap == 0 || l.waiting < q.limits.Overlap) {
		return false
	}
	q.turns, l.inTurns = append(q.turns, l), true
	return true
}

// Strained reports whether the queue was near or at a limit within the last second.
func (q *Queue[K, T]) Strained() bool {
	return time.Since(q.start)-time.Duration(q.strainedAt.Load()) < time.Second
}

// Close refuses new items, and returns once those already added have been run.
func (q *Queue[K, T]) Close() {
	q.mu.Lock()
	q.closed = true
	q.wake.Broadcast()
	q.mu.Unlock()
	q.workers.Wait()
}

// next releases the keys of a finished batch and waits for another. It returns nil after Close.
func (q *Queue[K, T]) next(finished []Group[K, T]) []Group[K, T] {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, group := range finished {
		l := q.lanes[group.Key]
		l.workers--
		if q.offer(l); l.workers == 0 && len(l.items) == 0 {
			delete(q.lanes, group.Key)
		}
	}
	for (len(q.turns) == 0 || q.lingering) && !q.closed {
		q.wake.Wait()
	}
	q.linger()
	if len(q.turns) == 0 {
		return nil
	}
	groups := make([]Group[K, T], 0, min(len(q.turns), q.limits.BatchKeys))
	var unfinished []*lane[K, T]
	for weight := 0; len(q.turns) > 0 && len(groups) < q.limits.BatchKeys && weight < q.limits.BatchWeight; {
		l := q.turns[0]
		q.turns[0], q.turns = nil, q.turns[1:]
		l.inTurns, l.workers = false, l.workers+1
		items, taken := l.take(q.limits.GroupWeight)
		groups = append(groups, Group[K, T]{l.key, items})
		weight += taken
		q.waiting -= taken
		if len(l.items) > 0 {
			unfinished = append(unfinished, l)
		}
	}
	for _, l := range unfinished {
		q.offer(l)
	}
	if len(q.turns) > 0 {
		q.wake.Signal()
	}
	return groups
}

// linger needs mu held. On a fast disk, small batches would spend more on their commits than on their items.
func (q *Queue[K, T]) linger() {
	if q.limits.Linger == 0 || !q.limits.Crowd.IsLarge() {
		return
	}
	q.lingering = true
	for end := time.Now().Add(q.limits.Linger); q.waiting < q.limits.LingerWeight && !q.closed && time.Now().Before(end); {
		q.mu.Unlock()
		time.Sleep(time.Millisecond)
		q.mu.Lock()
	}
	q.lingering = false
}

// take removes the oldest items, until their weight reaches the limit.
func (l *lane[K, T]) take(limit int) (items []T, weight int) {
	n := 0
	for ; n < len(l.items) && weight < limit; n++ {
		weight += l.tickets[n].weight
	}
	items, l.items, l.tickets = l.items[:n:n], l.items[n:], l.tickets[n:]
	l.waiting -= weight
	return items, weight
}
