package app

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"hongbao/internal/breaker"
	"hongbao/internal/clock"
	"hongbao/internal/httpapi"
	"hongbao/internal/pool/redis"
	"hongbao/internal/sqldb"
)

const (
	pingTimeout = time.Second
	// Probes run unasked too, because they are how a node follows a switchover.
	probeInterval = time.Second
	// probesPerSecond bounds what polling /readyz costs a store. Further callers get the last verdict.
	probesPerSecond = 5
)

// stores is what this node depends on, by name.
type stores map[string]*store

// store is up while it would take a write.
type store struct {
	name    string
	probe   func(context.Context) error
	breaker *breaker.Breaker
	log     *slog.Logger

	mu       sync.Mutex
	verdict  error
	probedAt time.Time // when the last probe ended
	second   time.Time // in which probes are being counted
	probes   int
}

func (s *Server) watchDatabases(d databases) {
	s.stores = stores{}
	noteSplit := sync.OnceFunc(func() {
		s.log.Warn("the database's address sends reads to a replica, so every read now runs in a transaction; " +
			"the primary's own address is safer and quicker")
	})
	for name, db := range map[string]*sqldb.DB{"ledger": d.ledger, "journal": d.journal} {
		s.watch(name, db.Breaker, func(ctx context.Context) error {
			if db.SplitsReads() {
				noteSplit()
			}
			return db.Probe(ctx)
		})
	}
}

func (s *Server) watch(name string, breaker *breaker.Breaker, probe func(context.Context) error) {
	watched := &store{name: name, probe: probe, breaker: breaker, log: s.log}
	s.stores[name] = watched
	s.background(func(ctx context.Context) {
		for range clock.Ticks(ctx, probeInterval) {
			_ = watched.check(ctx) // it logs what it finds
		}
	})
}

// check lets concurrent callers share one probe.
func (s *store) check(ctx context.Context) error {
	askedAt := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if askedAt.Sub(s.second) >= time.Second {
		s.second, s.probes = askedAt, 0
	}
	if s.probedAt.After(askedAt) || s.probes == probesPerSecond {
		return s.verdict
	}
	s.probes++
	// A caller who gives up must not spoil the verdict for the others.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), pingTimeout)
	defer cancel()
	err := s.probe(ctx)
	if err != nil && s.verdict == nil {
		s.log.Warn("a store takes no writes", "store", s.name, "cause", err)
	}
	if err == nil && s.verdict != nil {
		s.log.Info("a store takes writes again", "store", s.name)
	}
	s.verdict, s.probedAt = err, time.Now()
	return err
}

// check asks them all at once.
func (s stores) check(ctx context.Context) map[string]error {
	var mu sync.Mutex
	var checks sync.WaitGroup
	results := make(map[string]error, len(s))
	for name, store := range s {
		checks.Go(func() {
			err := store.check(ctx)
			mu.Lock()
			defer mu.Unlock()
			results[name] = err
		})
	}
	checks.Wait()
	return results
}

// health leaves a node in service while only Redis is down. It is then down for every node,
// and each can still serve reads, wallets and refunds.
func (s stores) health(ctx context.Context) (health httpapi.Health, ready bool) {
	health = httpapi.Health{Status: "ok", Stores: map[string]bool{}, Problems: map[string]string{}}
	ready = true
	for name, err := range s.check(ctx) {
		health.Stores[name] = err == nil
		if err != nil {
			health.Status = "degraded"
			health.Problems[name] = describeProblem(name, err)
			ready = ready && name == redisStore
		}
	}
	return health, ready
}

// describeProblem leaves out the error's own text, which may name hosts and users: anyone can read /readyz.
func describeProblem(store string, err error) string {
	switch {
	case errors.Is(err, sqldb.ErrReadOnly):
		return "the database is read-only"
	case errors.Is(err, sqldb.ErrDiskFull):
		return "the database's disk is full or failing"
	case errors.Is(err, redis.ErrReplica):
		return "Redis is a replica"
	case errors.Is(err, redis.ErrFull):
		return "Redis is full"
	case errors.Is(err, redis.ErrRefused):
		return "Redis refuses writes; the node's log says why"
	case store == redisStore:
		return "Redis does not answer this node"
	default:
		return "the database does not answer this node"
	}
}
