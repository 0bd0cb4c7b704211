// Package grab answers grabs: it batches them, takes slots from the pool, and makes the wins durable in the journal.
//
// Start at Engine.Grab. Grabs that the rules let through become jobs, and job.advance says which step a job needs
// next: a take (Engine.takeBatch), a reload of the pool (poolLoader), or a look-up because it is late (lateTaps).
package grab

import (
	"context"
	"log/slog"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/current"
	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/limit"
	"hongbao/internal/packet"
	"hongbao/internal/pool"
	"hongbao/internal/sqldb"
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

// choreLimits are for queues in which a packet waits once at most.
var choreLimits = batch.Limits{
	Workers: 1, BatchKeys: journal.MaxPackets, BatchWeight: journal.MaxPackets,
	GroupWeight: 1, KeyWaiting: 1, Waiting: 100_000,
}

// Engine answers grabs for one node.
type Engine struct {
	Config
	// Crowd is the calls that wait for a store.
	Crowd *batch.Crowd

	cache  *packetCache
	loader *poolLoader
	late   *lateTaps

	takes *batch.Queue[*tracked, *job]
	// heldTakes keeps a packet whose fence is held out of other packets' batches.
	heldTakes  *batch.Isolator[*tracked, *job]
	stopChores context.CancelFunc
}

// New starts an engine.
func New(config Config) *Engine {
	limits := batch.Limits{
		Workers: config.Journal.Appenders(), BatchKeys: journal.MaxPackets, BatchWeight: 8000,
		GroupWeight: pool.MaxClaimants - MaxGrabs, KeyWaiting: 100_000, Waiting: 400_000,
		MaxWait: time.Second, Overlap: overlapGrabs,
	}
	chores, stopChores := context.WithCancel(context.Background())
	e := &Engine{Config: config, Crowd: &batch.Crowd{}, stopChores: stopChores}
	e.cache = newPacketCache(chores, config)
	e.loader = newPoolLoader(chores, config, e.cache)
	e.late = newLateTaps(chores, config, e.cache, limits)

	alone := limits
	alone.Workers = 8
	e.heldTakes = batch.NewIsolator(batch.Isolation[*tracked, *job]{
		Limits:       alone,
		OneKeyCauses: sqldb.IsLockTimeout,
		Alone:        e.takeBatch,
		Weigh:        func(j *job) int { return len(j.grabs) },
		Refuse:       func(j *job, _ error) { j.handBack(gaveUp) },
	})
	limits.Crowd, limits.Linger, limits.LingerWeight = e.Crowd, 4*time.Millisecond, overlapGrabs
	e.takes = batch.NewQueue(limits, func(groups []jobGroup) { e.heldTakes.Run(groups, e.takeBatch) })
	return e
}

// Close finishes the grabs that are waiting, and stops.
func (e *Engine) Close() {
	e.takes.Close()
	e.heldTakes.Close()
	e.stopChores()
	e.late.close()
	e.loader.close()
	e.cache.close()
}

// Prepare readies a packet that was just sent, so that its first grab need not wait for a load.
func (e *Engine) Prepare(p *packet.Packet, firstChunk []int64) {
	t := e.cache.add(p, firstChunk)
	if p.OpensAt.Sub(e.Now()) < cacheLife {
		e.loader.start(t, 0, true)
	}
}

// Packets finds what was sent under the given ids, from the cache where it can. Unknown ids are left out.
func (e *Engine) Packets(ctx context.Context, ids ...packet.ID) (map[packet.ID]*packet.Packet, error) {
	found, err := e.cache.find(ctx, ids)
	packets := make(map[packet.ID]*packet.Packet, len(found))
	for id, t := range found {
		packets[id] = t.Packet
	}
	return packets, err
}

// Strained reports whether grabs are waiting so long that less urgent work should give way.
func (e *Engine) Strained() bool { return e.takes.Strained() || e.late.lookUps.Strained() }

// Update tells the engine of a change that this node made to a packet.
func (e *Engine) Update(status packet.Status) { e.cache.update(status) }

// Retire frees the pool of a packet that has ended.
func (e *Engine) Retire(status packet.Status) { e.cache.retire(status) }

// Forget drops all that the node remembers, after the database has gone back in time.
func (e *Engine) Forget(ctx context.Context) error { return e.cache.forget(ctx) }
