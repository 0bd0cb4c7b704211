package grab

import (
	"slices"
	"sync"
	"time"

	"hongbao/internal/journal"
	"hongbao/internal/packet"
	"hongbao/internal/pool"
)

// round is one packet's part of a batch.
type round struct {
	packet  *tracked
	jobs    []*job
	grabs   []*Grab // one for each claimant
	repeats []repeat

	pool.Taken
	wins []packet.Win
	gate journal.Gate
}

// repeat is a grab whose claimant is in the round already.
type repeat struct{ grab, first *Grab }

var firstGrabs = sync.Pool{New: func() any { return map[packet.Claimant]*Grab{} }}

// newRound gathers the jobs that are still worth doing. It returns nil if there are none.
func newRound(t *tracked, jobs []*job, now time.Time) *round {
	r, size := &round{packet: t, jobs: jobs[:0]}, 0
	for _, j := range jobs {
		if now.After(j.deadline) {
			j.handBack(gaveUp)
		} else {
			r.jobs = append(r.jobs, j)
			size += len(j.grabs)
		}
	}
	switch size {
	case 0:
		return nil
	case 1:
		r.grabs = r.jobs[0].grabs
		return r
	}
	firsts, _ := firstGrabs.Get().(map[packet.Claimant]*Grab)
	r.grabs = make([]*Grab, 0, size)
	for _, j := range r.jobs {
		for _, g := range j.grabs {
			if first := firsts[g.Claimant]; first != nil {
				r.repeats = append(r.repeats, repeat{g, first})
			} else {
				firsts[g.Claimant] = g
				r.grabs = append(r.grabs, g)
			}
		}
	}
	clear(firsts)
	firstGrabs.Put(firsts)
	return r
}

func (r *round) request(now time.Time) pool.Take {
	claimants := make([]packet.Claimant, len(r.grabs))
	for i, g := range r.grabs {
		claimants[i] = g.Claimant
	}
	t := r.packet
	seen, _ := t.position()
	return pool.Take{ID: t.ID, Claimants: claimants, Cap: t.Cap(), Released: t.Released(now), Seen: seen}
}

// collectWins gathers what must be appended, answers the holders whose wins are known to be durable,
// and reports whether anyone is left. An earlier slot is appended again unless it is marked: the
// node that took it may have died before its append.
func (r *round) collectWins(nowUs int64) (needsJournal bool) {
	r.packet.mu.Lock()
	defer r.packet.mu.Unlock()
	r.packet.observe(r.Position)
	remaining := r.packet.Count - r.Position.Cursor
	for i, grant := range slices.Backward(r.Grants) {
		if grant.Kind == pool.Fresh {
			r.grabs[i].freshIn = r.Position.Epoch
			r.grabs[i].Remaining = remaining
			remaining++
		}
	}
	for i, grant := range r.Grants {
		g := r.grabs[i]
		if grant.Kind == pool.Earlier && r.packet.isDurable(grant.Slot) {
			g.Outcome = r.winFor(g)
			continue
		}
		needsJournal = true
		if grant.HasSlot() {
			if r.wins == nil {
				r.wins = make([]packet.Win, 0, len(r.Grants)-i)
			}
			r.wins = append(r.wins, packet.Win{Claimant: g.Claimant, Slot: g.Slot, Amount: g.Amount, AtUs: nowUs})
		}
	}
	return needsJournal
}

// answer gives the pool's decisions to the grabs, once the journal has accepted them.
func (r *round) answer() {
	for i, grant := range r.Grants {
		switch g := r.grabs[i]; {
		case grant.HasSlot():
			g.Outcome = r.winFor(g)
		case grant.Kind == pool.Capped:
			g.Outcome = packet.LimitReached
		case r.Position.Cursor < r.packet.Count:
			g.Outcome = packet.Missed // the rain has not released the rest yet
		default:
			g.Outcome = packet.SoldOut
		}
	}
}

func (r *round) winFor(g *Grab) packet.Outcome {
	if g.freshIn == r.Position.Epoch {
		return packet.Won
	}
	return packet.AlreadyWon
}

func (r *round) answerRepeats() {
	for _, pair := range r.repeats {
		g, first := pair.grab, pair.first
		g.Outcome, g.Slot, g.Amount = first.Outcome, first.Slot, first.Amount
		if g.Outcome.Holds() {
			g.Outcome = r.winFor(g)
		}
	}
}
