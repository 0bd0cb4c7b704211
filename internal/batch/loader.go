package batch

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	loadKeys    = 256
	loadTimeout = 10 * time.Second
)

// Loader lets concurrent reads share one query, as grabs share one commit.
// A caller's query always begins after the call, so it sees all that was committed before.
type Loader[K comparable, V any] struct {
	fetch func(context.Context, []K) (map[K]V, error)

	mu      sync.Mutex
	waiting []*load[K, V]
	running bool
}

type load[K comparable, V any] struct {
	keys   map[K]struct{}
	done   chan struct{}
	values map[K]V
	err    error
}

// NewLoader calls fetch for one batch at a time. A key that fetch leaves out gets the zero value.
func NewLoader[K comparable, V any](fetch func(context.Context, []K) (map[K]V, error)) *Loader[K, V] {
	return &Loader[K, V]{fetch: fetch}
}

// Get reads one key.
func (l *Loader[K, V]) Get(ctx context.Context, key K) (value V, err error) {
	return l.join(key)[0].await(ctx, key)
}

// GetAll reads keys, and returns their values in the same order.
func (l *Loader[K, V]) GetAll(ctx context.Context, keys []K) (values []V, err error) {
	values = make([]V, len(keys))
	for i, batch := range l.join(keys...) {
		if values[i], err = batch.await(ctx, keys[i]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (b *load[K, V]) await(ctx context.Context, key K) (value V, err error) {
	select {
	case <-b.done:
		return b.values[key], b.err
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

// join returns each key's batch.
func (l *Loader[K, V]) join(keys ...K) []*load[K, V] {
	batches := make([]*load[K, V], len(keys))
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, key := range keys {
		if len(l.waiting) == 0 || len(l.waiting[len(l.waiting)-1].keys) == loadKeys {
			l.waiting = append(l.waiting, &load[K, V]{keys: map[K]struct{}{}, done: make(chan struct{})})
		}
		batches[i] = l.waiting[len(l.waiting)-1]
		batches[i].keys[key] = struct{}{}
	}
	if !l.running {
		l.running = true
		go l.run()
	}
	return batches
}

func (l *Loader[K, V]) run() {
	for batch := l.next(); batch != nil; batch = l.next() {
		ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
		batch.values, batch.err = l.fetch(ctx, slices.Collect(maps.Keys(batch.keys)))
		cancel()
		close(batch.done)
	}
}

func (l *Loader[K, V]) next() *load[K, V] {
	runtime.Gosched() // with the processors busy, callers that are about to ask go first, and join
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) == 0 {
		l.running = false
		return nil
	}
	batch := l.waiting[0]
	l.waiting = slices.Delete(l.waiting, 0, 1)
	return batch
}
