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
func (e *Engine) applyRules(ctx context.Context, grabs []Grab) (*jobSet, error) {
	now, packets := e.Now(), make([]*tracked, len(grabs))
	e.findPackets(ctx, grabs, packets)
	for i, t := range packets {
		if g := &grabs[i]; t != nil && t.Admits(g.User, g.ByToken) {
			if err := t.Fits(g.Claimant, g.Terms); err != nil {
				return nil, &MisfitError{i, err}
			}
		}
	}
	var jobs *jobSet
	var status packet.Status
	for i, t := range packets {
		g := &grabs[i]
		if g.Outcome != "" {
			continue
		}
		if status.Packet != t.Packet {
			status = t.status()
		}
		step, outcome := status.Decide(g.Claimant, g.Terms, now)
		allowed := e.allowGuess(t, g, step, outcome)
		switch {
		case !allowed:
			g.Outcome = packet.RateLimited
		case step == packet.Refuse:
			g.Outcome = outcome
			e.cache.keepFresh(t, now)
		case step == packet.Take:
			t.expectClaimAt(now)
			jobs = jobs.with(route{t, needTake}, g, len(grabs)-i)
		case !t.mayHold(g.Claimant):
			g.Outcome = outcome
		default:
			jobs = jobs.with(route{t, needLookUp}, g, len(grabs)-i)
		}
	}
	return jobs, nil
}

// allowGuess limits the grabs whose answer tells whether a passphrase is right. Sending none is not a guess.
func (e *Engine) allowGuess(t *tracked, g *Grab, step packet.Step, outcome packet.Outcome) bool {
	if g.Passphrase == "" || !t.HasPassphrase() || step != packet.Take && outcome != packet.WrongPassphrase {
		return true
	}
	return e.Limiter.AllowGuess(guessRule, limit.Key{Kind: 'p', Name: string(t.ID) + g.User}, step != packet.Take)
}

// findPackets fills in each grab's packet, and answers the grabs for which there is none.
func (e *Engine) findPackets(ctx context.Context, grabs []Grab, packets []*tracked) {
	var missing []packet.ID
	for i := range grabs {
		id := grabs[i].PacketID
		if i > 0 && id == grabs[i-1].PacketID {
			packets[i] = packets[i-1]
			continue
		}
		packets[i] = e.cache.cached(id)
		if packets[i] == nil {
			missing = append(missing, id)
		}
	}
	if len(missing) == 0 {
		return
	}
	found, err := e.cache.find(ctx, missing)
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
}
