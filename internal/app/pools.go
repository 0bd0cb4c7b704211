package app

import (
	"context"

	"hongbao/internal/limit"
	"hongbao/internal/pool"
	"hongbao/internal/pool/memory"
	"hongbao/internal/pool/redis"
)

const redisStore = "redis"

func (s *Server) openPools(ctx context.Context, limiter *limit.Limiter) (pool.Store, error) {
	if s.config.RedisURL == "" {
		if s.config.DatabaseURL != "" {
			s.log.Info("pools are in memory, which suits one node; several nodes need the same --redis-url")
		}
		return memory.New(), nil
	}
	client, err := redis.Connect(s.config.RedisURL)
	if err != nil {
		return nil, err
	}
	s.onStop(client.Close)
	pools := redis.New(client, s.config.RedisPrefix)
	pools.Guard(s.log)
	s.stores[redisStore] = store{pools.Ping, pools.Breaker}
	s.background(func(ctx context.Context) { limiter.Share(ctx, client, s.config.RedisPrefix) })
	return pools, pools.Check(ctx)
}
