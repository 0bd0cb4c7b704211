package redis

import (
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/redis/rueidis"
)

const (
	dialTimeout    = time.Second
	silenceTimeout = 2 * time.Second
)

// Connect opens a client that never sends a command twice.
func Connect(address string) (rueidis.Client, error) {
	options, err := rueidis.ParseURL(address)
	if malformed, ok := errors.AsType[*url.Error](err); ok {
		err = malformed.Err // the rest repeats the URL, password and all
	}
	if err != nil {
		return nil, fmt.Errorf("the Redis URL must look like redis://:password@host:6379/0: %w", err)
	}
	options.DisableCache = true
	options.DisableRetry = true
	options.PipelineMultiplex = -1 // one connection to each server: calls are batched already
	options.Dialer.Timeout = dialTimeout
	options.ConnWriteTimeout = silenceTimeout
	client, err := rueidis.NewClient(options)
	if err != nil {
		return nil, fmt.Errorf("connect to Redis: %w", err)
	}
	return client, nil
}
