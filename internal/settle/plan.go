package settle

import (
	"time"

	"hongbao/internal/journal"
	"hongbao/internal/packet"
)

const (
	// A backlog up to smallWins is settled whole, together with others. A larger one goes in parts of bulkWins.
	smallWins    = 10_000
	smallPackets = 900
	bulkWins     = 100_000

	// A packet that gains wins at burstRate a second is left alone for up to burstYield: grabs get
	// the processor, and larger batches cost less for each win.
	burstRate  = 5000
	burstYield = 10 * time.Second
)

// planner decides what each pass settles.
type planner struct {
	maxBacklog int
	lastLook   time.Time
	packets    map[packet.No]history
}

type history struct {
	wins     int
	since    time.Time // when the backlog appeared
	servedAt time.Time // when a part of it was last settled
}

// choose returns groups of small backlogs, and the large one whose turn it is. It leaves out the
// busy packet, and while there is one it starts no other large backlog.
func (p *planner) choose(backlogs []journal.Backlog, busy packet.No, wanted bool, now time.Time) (small [][]packet.No, large journal.Backlog) {
	elapsed, before := now.Sub(p.lastLook), p.packets
	p.lastLook, p.packets = now, make(map[packet.No]history, len(backlogs))
	groupWins := 0
	for _, backlog := range backlogs {
		h, known := before[backlog.No]
		if !known {
			h.since = now
		}
		// A look soon after the last says little of the rate, so then a known burst is taken to go on.
		bursting := float64(backlog.Wins-h.wins) >= burstRate*max(elapsed, passInterval).Seconds() ||
			known && elapsed < passInterval && backlog.Wins > h.wins
		yields := bursting && h.servedAt.IsZero() && now.Sub(h.since) < burstYield &&
			backlog.Wins < p.maxBacklog*4/5 && (!wanted || backlog.Wins > bulkWins)
		h.wins = backlog.Wins
		p.packets[backlog.No] = h
		switch {
		case yields || backlog.No == busy:
		case backlog.Wins <= smallWins:
			if last := len(small) - 1; last < 0 || len(small[last]) == smallPackets || groupWins >= smallWins {
				small, groupWins = append(small, nil), 0
			}
			small[len(small)-1] = append(small[len(small)-1], backlog.No)
			groupWins += backlog.Wins
		case busy == 0 && (large.Wins == 0 || h.servedAt.Before(p.packets[large.No].servedAt)):
			large = backlog
		}
	}
	if large.Wins > 0 {
		h := p.packets[large.No]
		h.servedAt = now
		p.packets[large.No] = h
	}
	return small, large
}

// forget notes that a packet has no backlog left.
func (p *planner) forget(no packet.No) { delete(p.packets, no) }
