// Package redis keeps pools in Redis or Valkey. It asks no durability of them.
package redis

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"

	"github.com/redis/rueidis"

	"hongbao/internal/breaker"
	"hongbao/internal/packet"
)

// Store is a pool.Store that any number of nodes can share.
type Store struct {
	client rueidis.Client
	prefix string
	space  atomic.Pointer[string] // see SetKeyspace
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
