package app

import (
	"context"
	"fmt"

	"hongbao/internal/limit"
	"hongbao/internal/pool"
	"hongbao/internal/pool/memory"
	"hongbao/internal/pool/redis"
	"hongbao/internal/storeurl"
)

const redisStore = "redis"

func (s *Server) openPools(ctx context.Context, limiter *limit.Limiter) (pool.Store, error) {
	s.logStores()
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
	if err := pools.Check(ctx); err != nil {
		return nil, fmt.Errorf("this Redis cannot hold pools: %w; %s", err, pools.Needs())
	}
	if err := limit.CheckSharing(ctx, client, s.config.RedisPrefix); err != nil {
		return nil, fmt.Errorf("this Redis cannot share rate limits: %w; %s", err, pools.Needs())
	}
	s.watch(redisStore, pools.Breaker, pools.Probe)
	s.background(func(ctx context.Context) { limiter.Share(ctx, client, pools.KeyPrefix) })
	return pools, nil
}

// logStores shows a node that was meant to share its stores, and does not.
func (s *Server) logStores() {
	database, pools := "SQLite in "+s.config.DataDir, "memory"
	if s.config.DatabaseURL != "" {
		database = storeurl.Show(s.config.DatabaseURL)
	}
	if s.config.RedisURL != "" {
		pools = storeurl.Show(s.config.RedisURL)
	}
	s.log.Info("stores", "database", database, "pools", pools)
}
