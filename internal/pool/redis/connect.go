package redis

import (
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/redis/rueidis"

	"hongbao/internal/storeurl"
)

const (
	// dialTimeout is short for the sake of failovers. A busy machine can miss it, which must not end a start.
	dialTimeout, startTries = time.Second, 5
	// A node that missed the news of a failover finds the new master this soon.
	topologyInterval = time.Second
	maxRedirections  = 5
	silenceTimeout   = 2 * time.Second
)

// Connect opens a client that never sends a command twice.
func Connect(address string) (rueidis.Client, error) {
	const expected = "the Redis URL must look like redis://:password@host:6379/0"
	parsed, err := storeurl.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("%s; %w", expected, err)
	}
	options, err := rueidis.ParseURL(address)
	if err != nil { // the error quotes what it took for a port or a path, which may be the password
		return nil, errors.New(expected + ", with special characters percent-encoded")
	}
	if options.DialCtxFn == nil { // unix:// has its own
		options.DialCtxFn = dialTCP
	}
	client := &redialer{}
	options.DialCtxFn = client.remembering(options.DialCtxFn)
	options.DisableCache = true
	options.DisableRetry = true
	options.PipelineMultiplex = -1 // one connection to each server: calls are batched already
	options.Dialer.Timeout = dialTimeout
	options.ConnWriteTimeout = silenceTimeout
	options.ClusterOption.ShardsRefreshInterval = topologyInterval
	options.ClusterOption.MaxMovedRedirections = maxRedirections
	if options.Sentinel.MasterSet != "" {
		options.Sentinel.Username = parsed.Query().Get("sentinel_username")
		options.Sentinel.Password = parsed.Query().Get("sentinel_password")
		options.Sentinel.Dialer, options.Sentinel.TLSConfig = options.Dialer, options.TLSConfig
		options.Sentinel.TopologyRefreshInterval = topologyInterval
	}
	client.Client, err = rueidis.NewClient(options)
	for try := 1; try < startTries && timedOut(err); try++ {
		client.Client, err = rueidis.NewClient(options)
	}
	if err != nil {
		return nil, fmt.Errorf("connect to Redis: %w; check the address, user and password in --redis-url", err)
	}
	return client, nil
}

func timedOut(err error) bool {
	failure, ok := errors.AsType[net.Error](err)
	return ok && failure.Timeout()
}
