package grab

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/journal"
	"hongbao/internal/metrics"
	"hongbao/internal/packet"
	"hongbao/internal/pool"
)

const (
	// poolGrace is how long a pool that nobody removed outlives its packet.
	poolGrace = 10 * time.Minute
	// loadTimePerShare allows ten times what reading and loading a holder takes.
	loadTimePerShare = 40 * time.Microsecond
)

// reloadBatch builds pools from the durable wins. The first load of a packet is no different.
func (e *Engine) reloadBatch(groups []batch.Group[*tracked, *reload]) error {
	reloads, shares := make([]*reload, len(groups)), 0
	for i, group := range groups {
		reloads[i], shares = group.Items[0], shares+group.Key.Count
	}
	// Fence first: from then on no win of an older epoch can commit, so what is read next is all there is.
	fenced, err := e.fence(reloads)
	if err == nil && len(fenced) > 0 {
		ctx, cancel := context.WithTimeout(e.background, 2*storeTimeout+time.Duration(shares)*loadTimePerShare)
		renewal := time.AfterFunc(journal.Lease/4, func() { e.renewLeases(ctx, fenced) })
		err = e.load(ctx, reloads, fenced)
		renewal.Stop()
		cancel()
	}
	for _, r := range reloads {
		if err != nil {
			r.err = err
		}
		if r.err != nil && !e.closed.Load() {
			e.Log.Warn("a pool could not be loaded", "packet_id", r.ID, "error", r.err)
		}
		r.finish()
	}
	return err
}

// fence writes a new epoch for each packet that this node may load, and returns those epochs.
func (e *Engine) fence(reloads []*reload) (map[packet.No]journal.Swap, error) {
	ctx, cancel := context.WithTimeout(e.background, storeTimeout)
	defer cancel()
	fences, err := e.readFences(ctx, reloads)
	if err != nil {
		return nil, fmt.Errorf("read the fences: %w", err)
	}
	swaps := map[packet.No]journal.Swap{}
	for _, r := range reloads {
		if fence := fences[r.No]; e.mayLoad(r, fence) {
			r.ownEpoch = pool.Epoch(1 + rand.Int64N(math.MaxInt64))
			swaps[r.No] = journal.Swap{From: fence.Epoch, To: r.ownEpoch}
		}
	}
	if fences, err = e.Journal.Advance(ctx, swaps); err != nil {
		return nil, fmt.Errorf("write new epochs: %w", err)
	}
	for _, r := range reloads {
		if swap, tried := swaps[r.No]; tried && !fences[r.No].Accepts(swap.To) {
			r.gate, r.leased = fences[r.No].Gate, true
			delete(swaps, r.No)
		}
	}
	return swaps, nil
}

// readFences also brings the packets' progress up to date. A packet that was just sent needs neither
// read: should its fence not be blank after all, the compare-and-set fails.
func (e *Engine) readFences(ctx context.Context, reloads []*reload) (map[packet.No]journal.Fence, error) {
	fences := make(map[packet.No]journal.Fence, len(reloads))
	var packets []*tracked
	for _, r := range reloads {
		if fences[r.No] = (journal.Fence{Gate: journal.Open}); !r.justSent {
			packets = append(packets, r.tracked)
		}
	}
	if len(packets) == 0 {
		return fences, nil
	}
	if err := e.refresh(ctx, packets); err != nil {
		return nil, err
	}
	stored, err := e.Journal.Fences(ctx, numbers(packets))
	maps.Copy(fences, stored)
	return fences, err
}

// mayLoad leaves another node's load alone. Otherwise two nodes would cancel each other's for ever.
func (e *Engine) mayLoad(r *reload, fence journal.Fence) bool {
	foreign := fence.Epoch != r.ownEpoch
	if r.gate, r.leased = fence.Gate, fence.Leased && foreign; !r.status().State.Live() {
		r.gate = journal.Sealed
	}
	if e.Alone && foreign && r.ownEpoch != 0 && fence.Epoch > 0 {
		e.Log.Warn("another node uses this database with pools of its own, so the two keep reloading; "+
			"give every node the same --redis-url", "packet_id", r.ID)
	}
	return r.gate == journal.Open && !r.leased
}

func (e *Engine) renewLeases(ctx context.Context, fenced map[packet.No]journal.Swap) {
	same := make(map[packet.No]journal.Swap, len(fenced))
	for no, swap := range fenced {
		same[no] = journal.Swap{From: swap.To, To: swap.To}
	}
	for ; ctx.Err() == nil; time.Sleep(journal.Lease / 4) {
		_, _ = e.Journal.Advance(ctx, same) // a lapsed lease costs time, never money
	}
}

func (e *Engine) load(ctx context.Context, reloads []*reload, fenced map[packet.No]journal.Swap) error {
	holders := map[packet.No][]packet.Win{}
	for _, r := range reloads {
		// A win needs an epoch, and a packet that was just sent has been fenced from none.
		if _, ok := fenced[r.No]; ok && !r.justSent {
			holders[r.No] = make([]packet.Win, 0, r.status().ClaimedCount)
		}
	}
	if err := e.readHolders(ctx, holders); err != nil {
		return fmt.Errorf("read the holders: %w", err)
	}
	var loading []*reload
	var loads []pool.Load
	for _, r := range reloads {
		if swap, ok := fenced[r.No]; ok {
			life := max(r.ExpiresAt.Sub(e.Now()), 0) + poolGrace
			loading, loads = append(loading, r), append(loads, pool.Load{ID: r.ID, Epoch: swap.To, Holders: holders[r.No], Life: life})
		}
	}
	var reloaded []*reload
	for i, err := range e.Pools.Load(ctx, loads) {
		r, load := loading[i], loads[i]
		if r.err = err; err != nil {
			continue
		}
		r.mu.Lock()
		r.observe(pool.Position{Epoch: load.Epoch, Cursor: len(load.Holders)})
		r.mu.Unlock()
		r.markDurable(load.Epoch, load.Holders)
		if fenced[r.No].From > 0 {
			reloaded = append(reloaded, r)
		}
		if status := r.status(); !status.State.Live() {
			e.Retire(status) // it ended meanwhile
		}
	}
	if len(reloaded) > 0 { // one line for the batch, since a lost Redis means every live packet
		first := reloaded[0]
		metrics.Reloads.Add(float64(len(reloaded)))
		e.Log.Info("pool reloaded", "packet_id", first.ID, "holders", len(holders[first.No]),
			"ms", time.Since(first.startedAt).Milliseconds(), "other_pools", len(reloaded)-1)
	}
	return nil
}

// readHolders fills in each packet's holders from the journal and then the ledger, each in a new transaction.
// Settlement moves wins the same way, so one that is on its way is seen twice rather than not at all.
func (e *Engine) readHolders(ctx context.Context, holders map[packet.No][]packet.Win) error {
	nos := slices.Collect(maps.Keys(holders))
	if len(nos) == 0 {
		return nil
	}
	unsettled, err := e.Journal.WinsOf(ctx, nos)
	if err != nil {
		return err
	}
	for no, wins := range unsettled {
		holders[no] = append(holders[no], wins...)
	}
	err = e.Ledger.EachHolder(ctx, nos, func(no packet.No, win packet.Win) { holders[no] = append(holders[no], win) })
	if err == nil {
		err = e.Ledger.Verify(ctx) // books that went back lack holders whom the lost pool knew
	}
	for no, wins := range holders {
		slices.SortFunc(wins, func(a, b packet.Win) int { return a.Slot - b.Slot })
		holders[no] = slices.CompactFunc(wins, func(a, b packet.Win) bool { return a.Slot == b.Slot })
	}
	return err
}
