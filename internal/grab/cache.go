package grab

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/maypok86/otter/v2"

	"hongbao/internal/batch"
	"hongbao/internal/budget"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

const (
	cacheLife        = 5 * time.Minute
	packetCacheBytes = 128 << 20
	shareCacheBytes  = 32 << 20
)

var errReadsBehind = problem.New(problem.Unavailable, "too many packets are waiting to be read")

// packetCache is the packets that this node tracks, and their shares. It follows each packet to its end.
type packetCache struct {
	Config
	chores  context.Context
	packets *otter.Cache[packet.ID, *tracked]
	shares  *otter.Cache[ledger.Chunk, []int64]

	reads     *batch.Loader[packetRead, *tracked]
	refreshes *batch.Queue[*tracked, struct{}]
	removals  *batch.Queue[packet.ID, struct{}]
}

// packetRead asks for a packet. It has a deadline, so that reads cannot pile up behind a database that hangs.
type packetRead struct {
	id       packet.ID
	deadline time.Time
}

func newPacketCache(chores context.Context, config Config) *packetCache {
	c := &packetCache{Config: config, chores: chores}
	c.packets = otter.Must(&otter.Options[packet.ID, *tracked]{
		MaximumWeight:    budget.PacketCache.AtMost(packetCacheBytes),
		Weigher:          func(_ packet.ID, t *tracked) uint32 { return uint32(t.bytes()) },
		ExpiryCalculator: otter.ExpiryAccessing[packet.ID, *tracked](cacheLife),
	})
	c.shares = otter.Must(&otter.Options[ledger.Chunk, []int64]{
		MaximumWeight:    budget.ShareCache.AtMost(shareCacheBytes),
		Weigher:          func(_ ledger.Chunk, shares []int64) uint32 { return uint32(128 + 8*len(shares)) },
		ExpiryCalculator: otter.ExpiryAccessing[ledger.Chunk, []int64](time.Minute),
	})
	c.reads = batch.NewLoader(c.readBatch)
	c.refreshes = batch.NewQueue(choreLimits, c.refreshBatch)
	c.removals = batch.NewQueue(choreLimits, c.removeBatch)
	return c
}

func (c *packetCache) close() {
	c.refreshes.Close()
	c.removals.Close()
	c.packets.StopAllGoroutines()
	c.shares.StopAllGoroutines()
}

// add tracks a packet that was just sent.
func (c *packetCache) add(p *packet.Packet, firstChunk []int64) *tracked {
	t, _ := c.packets.SetIfAbsent(p.ID, newTracked(p.Fresh()))
	c.shares.Set(ledger.ChunkOf(p.No, 0), firstChunk)
	return t
}

// cached is nil for a packet that would have to be read.
func (c *packetCache) cached(id packet.ID) *tracked {
	t, _ := c.packets.GetIfPresent(id)
	return t
}

// find finds packets, reading those that are not cached. Unknown ids are left out.
func (c *packetCache) find(ctx context.Context, ids []packet.ID) (map[packet.ID]*tracked, error) {
	var wellFormed []packet.ID
	for _, id := range ids {
		if _, ok := id.No(); ok {
			wellFormed = append(wellFormed, packet.ID(strings.Clone(string(id)))) // the cache keeps the key
		}
	}
	return c.packets.BulkGet(ctx, wellFormed, otter.BulkLoaderFunc[packet.ID, *tracked](c.read))
}

func (c *packetCache) findShares(ctx context.Context, chunks []ledger.Chunk) (map[ledger.Chunk][]int64, error) {
	return c.shares.BulkGet(ctx, chunks, otter.BulkLoaderFunc[ledger.Chunk, []int64](c.Ledger.Shares))
}

// read shares queries with other requests, since after a restart each may want a different packet.
func (c *packetCache) read(_ context.Context, ids []packet.ID) (map[packet.ID]*tracked, error) {
	reads, deadline := make([]packetRead, len(ids)), time.Now().Add(patience)
	for i, id := range ids {
		reads[i] = packetRead{id, deadline}
	}
	// Other requests may wait for the same packets, so this one's end must not cancel the read.
	packets, err := c.reads.GetAll(context.Background(), reads)
	found := make(map[packet.ID]*tracked, len(packets))
	for _, t := range packets {
		if t != nil {
			found[t.ID] = t
		}
	}
	return found, err
}

func (c *packetCache) readBatch(ctx context.Context, reads []packetRead) (map[packetRead]*tracked, error) {
	if !slices.ContainsFunc(reads, func(read packetRead) bool { return time.Now().Before(read.deadline) }) {
		return nil, errReadsBehind
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	nos := make([]packet.No, len(reads))
	for i, read := range reads {
		nos[i], _ = read.id.No()
	}
	statuses, err := c.Ledger.Statuses(ctx, nos)
	byID := make(map[packet.ID]*tracked, len(statuses)) // the number alone is easy to guess
	for _, status := range statuses {
		byID[status.ID] = newTracked(status)
	}
	found := make(map[packetRead]*tracked, len(reads))
	for _, read := range reads {
		found[read] = byID[read.id]
	}
	return found, err
}
