package grab

import (
	"context"
	"time"

	"hongbao/internal/limit"
	"hongbao/internal/packet"
)

// GuessRefill is how long it takes to earn back one wrong passphrase.
const GuessRefill = time.Minute

var guessRule = limit.Rule{Count: 10, Period: 10 * GuessRefill}

// MisfitError says that one grab is of the wrong form for its packet. None of the call's grabs was tried.
type MisfitError struct {
	Index int
	error
}

func (e *MisfitError) Unwrap() error { return e.error }

// applyRules answers the grabs that the cached packet refuses, and sorts the others into jobs.
func (e *Engine) applyRules(ctx context.Context, grabs []Grab) ([]*job, error) {
	now, packets := e.Now(), e.findPackets(ctx, grabs)
	for i, t := range packets {
		if g := &grabs[i]; t != nil && t.Admits(g.User, g.ByToken) {
			if err := t.Fits(g.Claimant, g.Terms); err != nil {
				return nil, &MisfitError{i, err}
			}
		}
	}
	sorter := jobSorter{capacity: len(grabs)}
	var status packet.Status
	for i, t := range packets {
		g := &grabs[i]
		if g.Outcome != "" {
			continue
		}
		if status.Packet != t.Packet {
			status = t.status()
		}
		switch step, outcome := status.Decide(g.Claimant, g.Terms, now); {
		case !e.allowGuess(t, g, step, outcome):
			g.Outcome = packet.RateLimited
		case step == packet.Refuse:
			g.Outcome = outcome
			e.keepFresh(t, now)
		case step == packet.Take:
			sorter.add(route{t, needTake}, g)
		case !t.mayHold(g.Claimant):
			g.Outcome = outcome
		default:
			sorter.add(route{t, needLookUp}, g)
		}
	}
	return sorter.jobs, nil
}

// allowGuess limits the grabs whose answer tells whether a passphrase is right. Sending none is not a guess.
func (e *Engine) allowGuess(t *tracked, g *Grab, step packet.Step, outcome packet.Outcome) bool {
	if g.Passphrase == "" || !t.HasPassphrase() || step != packet.Take && outcome != packet.WrongPassphrase {
		return true
	}
	return e.Limiter.AllowGuess(guessRule, limit.Key{Kind: 'p', Name: string(t.ID) + g.User}, step != packet.Take)
}

type route struct {
	*tracked
	need
}

// jobSorter gathers a call's grabs into one job for each packet and need.
type jobSorter struct {
	jobs     []*job
	current  *job
	byRoute  map[route]*job // made only for a call with several jobs
	capacity int
}

func (s *jobSorter) add(way route, g *Grab) {
	if s.current != nil && way != (route{s.current.tracked, s.current.need}) {
		if s.byRoute == nil {
			s.byRoute = map[route]*job{}
		}
		s.byRoute[route{s.current.tracked, s.current.need}] = s.current
		s.current = s.byRoute[way]
	}
	if s.current == nil {
		s.current = &job{tracked: way.tracked, need: way.need, grabs: make([]*Grab, 0, s.capacity)}
		s.jobs, s.capacity = append(s.jobs, s.current), 1
	}
	s.current.grabs = append(s.current.grabs, g)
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
