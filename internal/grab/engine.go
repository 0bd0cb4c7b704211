// Package grab answers grabs: it batches them, takes slots from the pool, makes the wins durable in
// the journal, and reloads pools that were lost.
package grab

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"hongbao/internal/batch"
	"hongbao/internal/current"
	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/limit"
	"hongbao/internal/packet"
	"hongbao/internal/pool"
)

// MaxGrabs bounds one call of Grab.
const MaxGrabs = 1000

const (
	storeTimeout = 4 * time.Second
	// overlapGrabs is the smallest batch that is worth a commit beside another on the same packet.
	overlapGrabs = 160
)

// Config is what an engine works with.
type Config struct {
	Pools   pool.Store
	Journal *journal.Journal
	Ledger  *ledger.Ledger
	Reader  *current.Reader
	Limiter *limit.Limiter
	Log     *slog.Logger
	Now     func() time.Time
	// Overfull reports whether a packet's wins must wait for settlement.
	Overfull func(*packet.Packet) bool
	// Alone says that no other node can see these pools.
	Alone bool
}

// Engine answers grabs for one node.
type Engine struct {
	Config
	packets *otter.Cache[packet.ID, *tracked]
	shares  *otter.Cache[ledger.Chunk, []int64]

	takes, lookups     *batch.Queue[*tracked, *job]
	loads, largeLoads  *batch.Queue[*tracked, *reload]
	refreshes, rosters *batch.Queue[*tracked, struct{}]
	lostChecks         *batch.Queue[*tracked, soldOut]
	reads              *batch.Queue[packet.ID, *packetRead]
	removals           *batch.Queue[packet.ID, struct{}]

	heldTakes *batch.Isolator[*tracked, *job]
	heldLoads *batch.Isolator[*tracked, *reload]

	background context.Context // batches serve many requests, so they run under none
	stop       context.CancelFunc
	closed     atomic.Bool
}

// New starts an engine.
func New(config Config) *Engine {
	e := &Engine{Config: config, packets: newPacketCache(), shares: newShareCache()}
	e.background, e.stop = context.WithCancel(context.Background())

	grabs := batch.Limits{
		Workers: e.Journal.Appenders(), BatchKeys: journal.MaxPackets, BatchWeight: 8000,
		GroupWeight: pool.MaxClaimants - MaxGrabs, KeyWaiting: 100_000, Waiting: 400_000, MaxWait: time.Second, Overlap: overlapGrabs,
	}
	e.startTakes(grabs)
	e.lookups = batch.NewQueue(grabs, e.lookUpBatch)
	e.reads = batch.NewQueue(batch.Limits{
		Workers: 2, BatchKeys: journal.MaxPackets, BatchWeight: journal.MaxPackets, GroupWeight: 1, KeyWaiting: 100, Waiting: grabs.Waiting,
	}, e.readBatch)

	chores := batch.Limits{
		Workers: 1, BatchKeys: journal.MaxPackets, BatchWeight: journal.MaxPackets,
		GroupWeight: 1, KeyWaiting: 1, Waiting: 100_000,
	}
	e.removals = batch.NewQueue(chores, e.removeBatch)
	e.refreshes = batch.NewQueue(chores, e.refreshBatch)
	e.rosters = batch.NewQueue(chores, e.rosterBatch)
	e.lostChecks = batch.NewQueue(chores, e.checkLostBatch)
	e.startLoads(chores)
	return e
}

// Close finishes the grabs that are waiting, and stops.
func (e *Engine) Close() {
	e.closed.Store(true)
	e.takes.Close()
	e.heldTakes.Close()
	e.lookups.Close()
	e.reads.Close()
	e.removals.Close()
	e.stop()
	e.refreshes.Close()
	e.rosters.Close()
	e.lostChecks.Close()
	e.loads.Close()
	e.largeLoads.Close()
	e.heldLoads.Close()
	e.packets.StopAllGoroutines()
	e.shares.StopAllGoroutines()
}

// Prepare readies a packet that was just sent, so that its first grab need not wait for a load.
func (e *Engine) Prepare(p *packet.Packet, firstChunk []int64) {
	t, _ := e.packets.SetIfAbsent(p.ID, newTracked(p.Fresh()))
	e.shares.Set(ledger.ChunkOf(p.No, 0), firstChunk)
	if p.OpensAt.Sub(e.Now()) < cacheLife {
		e.startReload(t, 0, true)
	}
}

// Strained reports whether grabs are waiting so long that less urgent work should give way.
func (e *Engine) Strained() bool { return e.takes.Strained() || e.lookups.Strained() }

// Update tells the engine of a change that this node made to a packet.
func (e *Engine) Update(status packet.Status) {
	if t, ok := e.packets.GetIfPresent(status.ID); ok {
		t.update(status.Progress)
	}
}

// Retire frees the pool of a packet that has ended.
func (e *Engine) Retire(status packet.Status) {
	e.Update(status)
	if status.InDoubt() {
		return // its pool tells recovery which slots were given out
	}
	e.shares.Invalidate(ledger.ChunkOf(status.No, 0))
	_ = e.removals.Add(status.ID, struct{}{}, 1) // at worst the pool stays until its life ends
}

func (e *Engine) removeBatch(groups []batch.Group[packet.ID, struct{}]) {
	ctx, cancel := context.WithTimeout(e.background, storeTimeout)
	defer cancel()
	if err := e.Pools.Remove(ctx, batch.Keys(groups)); err != nil {
		e.Log.Warn("pools of ended packets could not be removed; they expire by themselves", "error", err)
	}
}
