package grab

import (
	"context"
	"hash/maphash"
	"slices"

	"hongbao/internal/batch"
	"hongbao/internal/packet"
)

const maxRoster = 2_000_000

var rosterSeed = maphash.MakeSeed()

// roster is a sorted fingerprint of each holder of a packet that has ended. Most taps on a packet come
// after it is empty, and whoever is not on its roster can be told so without a query.
type roster []uint32

func fingerprint(who packet.Claimant) uint32 { return uint32(maphash.Comparable(rosterSeed, who)) }

// mayHold is true for every holder and, rarely, for someone else.
func (t *tracked) mayHold(who packet.Claimant) bool {
	known := t.roster.Load()
	if known == nil {
		return true
	}
	_, found := slices.BinarySearch(*known, fingerprint(who))
	return found
}

// countLate asks for a roster once the look-ups have cost about as much as reading one would.
func (l *lateTaps) countLate(t *tracked, grabs int) {
	status := t.status()
	ended := !status.State.Live() && status.State != packet.Frozen
	if !ended || status.ClaimedCount > maxRoster || t.roster.Load() != nil {
		return
	}
	late := t.lateGrabs.Add(int64(grabs))
	if late > int64(1+status.ClaimedCount/4) {
		t.lateGrabs.Store(0)
		_ = l.rosters.Add(t, struct{}{}, 1) // further look-ups ask again
	}
}

func (l *lateTaps) rosterBatch(groups []batch.Group[*tracked, struct{}]) {
	ctx, cancel := context.WithTimeout(l.chores, 2*storeTimeout)
	defer cancel()
	for _, t := range batch.Keys(groups) {
		if t.roster.Load() != nil {
			continue
		}
		holders := make(roster, 0, t.status().ClaimedCount)
		err := l.Ledger.EachHolder(ctx, []packet.No{t.No}, func(_ packet.No, win packet.Win) {
			holders = append(holders, fingerprint(win.Claimant))
		})
		if err == nil {
			slices.Sort(holders)
			t.roster.Store(&holders)
		}
	}
}
