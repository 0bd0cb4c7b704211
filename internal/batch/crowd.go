package batch

import (
	"sync/atomic"
	"time"
)

// largeCrowd is how many callers keep the processors busy while some of them wait.
const largeCrowd = 200

// Crowd counts the callers that are waiting for batches. A large one loses nothing if a batch waits to fill,
// and a small one would only be slowed. The zero value is empty.
type Crowd struct {
	callers   atomic.Int64
	largeAtMs atomic.Int64
}

// Enter counts a caller until its Leave.
func (c *Crowd) Enter() {
	if c.callers.Add(1) == largeCrowd {
		c.largeAtMs.Store(time.Now().UnixMilli())
	}
}

// Leave ends an Enter.
func (c *Crowd) Leave() { c.callers.Add(-1) }

// IsLarge reports whether the crowd is large, or was a moment ago.
func (c *Crowd) IsLarge() bool {
	const memoryMs = 200
	agoMs := time.Now().UnixMilli() - c.largeAtMs.Load()
	return c.callers.Load() >= largeCrowd || 0 <= agoMs && agoMs < memoryMs
}
