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
func (l *poolLoader) reloadBatch(groups []batch.Group[*tracked, *reload]) error {
	reloads, shares := make([]*reload, len(groups)), 0
	for i, group := range groups {
		reloads[i] = group.Items[0]
		shares += group.Key.Count
	}
	// Fence first: from then on no win of an older epoch can commit, so what is read next is all there is.
	fenced, err := l.fence(reloads)
	if err == nil && len(fenced) > 0 {
		ctx, cancel := context.WithTimeout(l.chores, 2*storeTimeout+time.Duration(shares)*loadTimePerShare)
		renewal := time.AfterFunc(journal.Lease/4, func() { l.renewLeases(ctx, fenced) })
		err = l.load(ctx, reloads, fenced)
		renewal.Stop()
		cancel()
	}
	for _, r := range reloads {
		if err != nil {
			r.err = err
		}
		if r.err != nil && !l.stopped() {
			l.Log.Warn("a pool could not be loaded", "packet_id", r.packet.ID, "error", r.err)
		}
		r.finish()
	}
	return err
}

// fence writes a new epoch for each packet that this node may load, and returns those epochs.
func (l *poolLoader) fence(reloads []*reload) (map[packet.No]journal.Swap, error) {
	ctx, cancel := context.WithTimeout(l.chores, storeTimeout)
	defer cancel()
	fences, err := l.readFences(ctx, reloads)
	if err != nil {
		return nil, fmt.Errorf("read the fences: %w", err)
	}
	swaps := map[packet.No]journal.Swap{}
	for _, r := range reloads {
		fence := fences[r.packet.No]
		l.heedFence(r, fence)
		if r.gate == journal.Open && !r.leased {
			r.packet.ownEpoch = pool.Epoch(1 + rand.Int64N(math.MaxInt64))
			swaps[r.packet.No] = journal.Swap{From: fence.Epoch, To: r.packet.ownEpoch}
		}
	}
	fences, err = l.Journal.Advance(ctx, swaps)
	if err != nil {
		return nil, fmt.Errorf("write new epochs: %w", err)
	}
	for _, r := range reloads {
		if swap, tried := swaps[r.packet.No]; tried && !fences[r.packet.No].Accepts(swap.To) {
			r.gate = fences[r.packet.No].Gate
			r.leased = true
			delete(swaps, r.packet.No)
		}
	}
	return swaps, nil
}

// readFences also brings the packets' progress up to date. A packet that was just sent needs neither
// read: should its fence not be blank after all, the compare-and-set fails.
func (l *poolLoader) readFences(ctx context.Context, reloads []*reload) (map[packet.No]journal.Fence, error) {
	fences := make(map[packet.No]journal.Fence, len(reloads))
	var packets []*tracked
	for _, r := range reloads {
		fences[r.packet.No] = journal.Fence{Gate: journal.Open}
		if !r.justSent {
			packets = append(packets, r.packet)
		}
	}
	if len(packets) == 0 {
		return fences, nil
	}
	if err := l.cache.refresh(ctx, packets); err != nil {
		return nil, err
	}
	stored, err := l.Journal.Fences(ctx, numbers(packets))
	maps.Copy(fences, stored)
	return fences, err
}

// heedFence notes what stands in a reload's way. Without leases, two nodes would cancel each other's loads for ever.
func (l *poolLoader) heedFence(r *reload, fence journal.Fence) {
	foreign := fence.Epoch != r.packet.ownEpoch
	r.leased = fence.Leased && foreign
	r.gate = fence.Gate
	if !r.packet.status().State.Live() {
		r.gate = journal.Sealed
	}
	if l.Alone && foreign && r.packet.ownEpoch != 0 && fence.Epoch > 0 {
		l.Log.Warn("another node uses this database with pools of its own, so the two keep reloading; "+
			"give every node the same --redis-url", "packet_id", r.packet.ID)
	}
}

func (l *poolLoader) renewLeases(ctx context.Context, fenced map[packet.No]journal.Swap) {
	same := make(map[packet.No]journal.Swap, len(fenced))
	for no, swap := range fenced {
		same[no] = journal.Swap{From: swap.To, To: swap.To}
	}
	for ctx.Err() == nil {
		_, _ = l.Journal.Advance(ctx, same) // a lapsed lease costs time, never money
		time.Sleep(journal.Lease / 4)
	}
}

func (l *poolLoader) load(ctx context.Context, reloads []*reload, fenced map[packet.No]journal.Swap) error {
	holders := map[packet.No][]packet.Win{}
	for _, r := range reloads {
		// A win needs an epoch, and a packet that was just sent has been fenced from none.
		if _, ok := fenced[r.packet.No]; ok && !r.justSent {
			holders[r.packet.No] = make([]packet.Win, 0, r.packet.status().ClaimedCount)
		}
	}
	if err := l.readHolders(ctx, holders); err != nil {
		return fmt.Errorf("read the holders: %w", err)
	}
	var loading []*reload
	var loads []pool.Load
	for _, r := range reloads {
		if swap, ok := fenced[r.packet.No]; ok {
			life := max(r.packet.ExpiresAt.Sub(l.Now()), 0) + poolGrace
			loading = append(loading, r)
			loads = append(loads, pool.Load{ID: r.packet.ID, Epoch: swap.To, Holders: holders[r.packet.No], Life: life})
		}
	}
	var reloaded []*reload
	for i, err := range l.Pools.Load(ctx, loads) {
		r, load := loading[i], loads[i]
		r.err = err
		if err != nil {
			continue
		}
		r.packet.mu.Lock()
		r.packet.observe(pool.Position{Epoch: load.Epoch, Cursor: len(load.Holders)})
		r.packet.mu.Unlock()
		r.packet.markDurable(load.Epoch, load.Holders)
		if fenced[r.packet.No].From > 0 {
			reloaded = append(reloaded, r)
		}
		if status := r.packet.status(); !status.State.Live() {
			l.cache.retire(status) // it ended meanwhile
		}
	}
	if len(reloaded) > 0 { // one line for the batch, since a lost Redis means every live packet
		first := reloaded[0]
		metrics.Reloads.Add(float64(len(reloaded)))
		l.Log.Info("pool reloaded", "packet_id", first.packet.ID, "holders", len(holders[first.packet.No]),
			"ms", time.Since(first.startedAt).Milliseconds(), "other_pools", len(reloaded)-1)
	}
	return nil
}

// readHolders fills in each packet's holders from the journal and then the ledger, each in a new transaction.
// Settlement moves wins the same way, so one that is on its way is seen twice rather than not at all.
func (l *poolLoader) readHolders(ctx context.Context, holders map[packet.No][]packet.Win) error {
	nos := slices.Collect(maps.Keys(holders))
	if len(nos) == 0 {
		return nil
	}
	unsettled, err := l.Journal.WinsOf(ctx, nos)
	if err != nil {
		return err
	}
	for no, wins := range unsettled {
		holders[no] = append(holders[no], wins...)
	}
	err = l.Ledger.EachHolder(ctx, nos, func(no packet.No, win packet.Win) { holders[no] = append(holders[no], win) })
	if err == nil {
		err = l.Ledger.Verify(ctx) // books that went back lack holders whom the lost pool knew
	}
	for no, wins := range holders {
		slices.SortFunc(wins, func(a, b packet.Win) int { return a.Slot - b.Slot })
		holders[no] = slices.CompactFunc(wins, func(a, b packet.Win) bool { return a.Slot == b.Slot })
	}
	return err
}
