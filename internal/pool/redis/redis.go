// Package redis keeps pools in Redis or Valkey. It asks no durability of them.
package redis

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"

	"hongbao/internal/breaker"
	"hongbao/internal/packet"
	"hongbao/internal/pool"
)

// Store is a pool.Store that any number of nodes can share.
type Store struct {
	client rueidis.Client
	prefix string
	space  atomic.Pointer[string] // see keyspace
	// Breaker is nil until Guard.
	Breaker *breaker.Breaker
}

// New keeps pools under the given key prefix. The client must come from Connect.
func New(client rueidis.Client, prefix string) *Store {
	return &Store{client: client, prefix: prefix}
}

// Guard puts a circuit breaker in front of Redis. Call it before any concurrent use.
func (s *Store) Guard(log *slog.Logger) {
	s.Breaker = breaker.New("Redis", log, func(error) bool { return true })
}

// pipeline sends commands in one round trip. It counts as an outage only if none of them reached a server.
func (s *Store) pipeline(ctx context.Context, commands rueidis.Commands) (results []rueidis.RedisResult) {
	if len(commands) == 0 {
		return nil
	}
	call := func() error {
		results = s.client.DoMulti(ctx, commands...)
		if slices.ContainsFunc(results, func(r rueidis.RedisResult) bool { return r.NonRedisError() == nil }) {
			return nil
		}
		return results[0].Error()
	}
	if err := s.Breaker.Do(call); results == nil {
		return slices.Repeat([]rueidis.RedisResult{rueidis.NewErrorResult(err)}, len(commands))
	}
	return results
}

// Ping checks that a server answers.
func (s *Store) Ping(ctx context.Context) error {
	return s.client.Do(ctx, s.client.B().Ping().Build()).Error()
}

// Check tries every command that pools need on a throwaway pool, so that a gap shows at start and not at the first grab.
func (s *Store) Check(ctx context.Context) error {
	id := packet.NewID(0)
	err := s.Load(ctx, []pool.Load{{ID: id, Epoch: 1, Holders: []packet.Win{{Slot: 1}}, Life: time.Minute}})[0]
	if err == nil {
		err = s.Take(ctx, []pool.Take{{ID: id, Claimants: []packet.Claimant{{User: "probe"}}, Cap: 1, Released: 2}})[0].Err
	}
	if err = cmp.Or(err, s.Remove(ctx, []packet.ID{id})); err != nil {
		return fmt.Errorf("this Redis cannot hold pools: %w; it must be Redis 7 or later, or Valkey, a master with memory to spare, "+
			"not behind a proxy that refuses INFO, and an ACL user needs `~%s* +@connection +@scripting +@hash +get +set +time +info +unlink +pexpire +role +cluster|slots +cluster|shards`", err, s.prefix)
	}
	return nil
}

// Remove implements pool.Store. UNLINK frees in the background, where DEL would block Redis.
func (s *Store) Remove(ctx context.Context, ids []packet.ID) error {
	commands := make(rueidis.Commands, len(ids))
	for i, id := range ids {
		commands[i] = s.client.B().Unlink().Key(s.key(id)).Build()
	}
	for _, result := range s.pipeline(ctx, commands) {
		if err := result.Error(); err != nil {
			return err
		}
	}
	return nil
}
