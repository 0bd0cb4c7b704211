package current

import (
	"slices"
	"strings"
	"sync"
	"time"

	"hongbao/internal/packet"
)

// generationWeight bounds each of the cache's two generations. A packet weighs its claims, and emptyWeight more.
const generationWeight, emptyWeight = 50_000, 2

// generationLife keeps the cache small on a quiet node.
const generationLife = time.Minute

// claimCache has the claims of the small packets that were read lately. The log of credits keeps them up to date.
type claimCache struct {
	mu           sync.Mutex
	young, old   map[packet.No]*cachedClaims
	youngsWeight int
	youngSince   time.Time
}

type cachedClaims struct {
	claims []packet.Win // in slot order; replaced, never changed
	loaded bool         // until then it has only the claims that came after it was made
}

func (c *claimCache) find(no packet.No) *cachedClaims {
	if entry := c.young[no]; entry != nil {
		return entry
	}
	return c.old[no]
}

func (c *claimCache) get(no packet.No) (claims []packet.Win, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry := c.find(no); entry != nil && entry.loaded {
		return entry.claims, true
	}
	return nil, false
}

// watch comes before the packets are read, so that a claim that is settled meanwhile is not missed.
func (c *claimCache) watch(nos []packet.No) []*cachedClaims {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.young == nil || c.youngsWeight > generationWeight || time.Since(c.youngSince) > generationLife {
		c.youngSince = time.Now()
		c.old, c.young, c.youngsWeight = c.young, map[packet.No]*cachedClaims{}, 0
	}
	entries := make([]*cachedClaims, len(nos))
	for i, no := range nos {
		entries[i] = &cachedClaims{}
		c.young[no] = entries[i]
		c.youngsWeight += emptyWeight
	}
	return entries
}

func (c *claimCache) fill(entry *cachedClaims, stored []packet.Win) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry.claims, entry.loaded = union(stored, entry.claims), true
	c.youngsWeight += len(stored)
}

func (c *claimCache) add(credited []packet.Winnings) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, winnings := range credited {
		if entry := c.find(winnings.No); entry != nil {
			claims := slices.Clone(winnings.Wins)
			for i := range claims {
				claims[i].User = strings.Clone(claims[i].User) // or it would keep its whole row of the log alive
			}
			entry.claims = union(entry.claims, claims)
			c.youngsWeight += len(claims)
		}
	}
}

func (c *claimCache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.young, c.old = nil, nil
}

// union has a win for each slot, in slot order. Of two for one slot it keeps the first. claims must be in that form.
func union(claims, more []packet.Win) []packet.Win {
	if len(more) == 0 {
		return claims
	}
	all := slices.Concat(claims, more)
	slices.SortStableFunc(all, func(a, b packet.Win) int { return a.Slot - b.Slot })
	return slices.CompactFunc(all, func(a, b packet.Win) bool { return a.Slot == b.Slot })
}
