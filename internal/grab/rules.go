package grab

import (
	"context"

	"hongbao/internal/packet"
)

// applyRules answers the grabs that the cached packet refuses, and sorts the others into jobs.
func (e *Engine) applyRules(ctx context.Context, grabs []Grab) (jobs []*job) {
	type route struct {
		*tracked
		need
	}
	var byRoute map[route]*job // made only for a call with several jobs
	var current *job
	var status packet.Status
	var final winners
	now, packets := e.Now(), e.findPackets(ctx, grabs)
	for i := range grabs {
		g, t := &grabs[i], packets[i]
		if g.Outcome != "" {
			continue
		}
		if status.Packet != t.Packet {
			if status, final = t.status(), nil; hasFinalWinners(status) {
				final, _ = e.winners.GetIfPresent(t.No)
			}
		}
		step, outcome := status.Decide(g.Claimant, now)
		if step == packet.Refuse {
			g.Outcome = outcome
			continue
		}
		if final != nil {
			final.answer(g, outcome)
			continue
		}
		way := route{t, needTake}
		if step == packet.LookUp {
			way.need = needLookUp
		}
		if current != nil && way != (route{current.tracked, current.need}) {
			if byRoute == nil {
				byRoute = map[route]*job{}
			}
			byRoute[route{current.tracked, current.need}] = current
			current = byRoute[way]
		}
		if current == nil {
			current = &job{tracked: t, need: way.need}
			if jobs = append(jobs, current); len(jobs) == 1 {
				current.grabs = make([]*Grab, 0, len(grabs))
			}
		}
		current.grabs = append(current.grabs, g)
	}
	return jobs
}

// findPackets returns each grab's packet, and answers the grabs for which there is none.
func (e *Engine) findPackets(ctx context.Context, grabs []Grab) []*tracked {
	packets := make([]*tracked, len(grabs))
	var missing []packet.ID
	for i := range grabs {
		if id := grabs[i].PacketID; i > 0 && id == grabs[i-1].PacketID {
			packets[i] = packets[i-1]
		} else if packets[i], _ = e.packets.GetIfPresent(id); packets[i] == nil {
			missing = append(missing, id)
		}
	}
	if len(missing) == 0 {
		return packets
	}
	found, err := e.track(ctx, missing)
	absent := packet.NotFound
	if err != nil {
		e.Log.Warn("packets could not be read", "error", err)
		absent = packet.Unavailable
	}
	for i := range grabs {
		if packets[i] == nil {
			packets[i] = found[grabs[i].PacketID]
		}
		if packets[i] == nil && grabs[i].Outcome == "" {
			grabs[i].Outcome = absent
		}
	}
	return packets
}
