package app

import (
	"context"
	"sync"
	"time"

	"hongbao/internal/breaker"
	"hongbao/internal/httpapi"
)

const pingTimeout = time.Second

type store struct {
	ping    func(context.Context) error
	breaker *breaker.Breaker
}

// stores is what this node depends on, by name.
type stores map[string]store

func (s *Server) watchDatabases(d databases) {
	s.stores = stores{"ledger": {d.ledger.Ping, d.ledger.Breaker}, "journal": {d.journal.Ping, d.journal.Breaker}}
}

// check pings them all at once.
func (s stores) check(ctx context.Context) map[string]error {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	var mu sync.Mutex
	var pings sync.WaitGroup
	results := make(map[string]error, len(s))
	for name, store := range s {
		pings.Go(func() {
			err := store.ping(ctx)
			mu.Lock()
			defer mu.Unlock()
			results[name] = err
		})
	}
	pings.Wait()
	return results
}

// health leaves a node in service while only Redis is down. It is then down for every node,
// and each can still serve reads, wallets and refunds.
func (s stores) health(ctx context.Context) (health httpapi.Health, ready bool) {
	health, ready = httpapi.Health{Status: "ok", Stores: map[string]bool{}}, true
	for name, err := range s.check(ctx) {
		if health.Stores[name] = err == nil; err != nil {
			health.Status, ready = "degraded", ready && name == redisStore
		}
	}
	return health, ready
}
