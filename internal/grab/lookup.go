package grab

import (
	"context"

	"hongbao/internal/batch"
	"hongbao/internal/journal"
	"hongbao/internal/packet"
)

// gateOutcomes is what a closed gate means while the ledger does not say so yet.
var gateOutcomes = map[journal.Gate]packet.Outcome{
	journal.Sealed: packet.OutcomeExpired, // by the clock of the node that sealed it
	journal.Paused: packet.OutcomePaused,
}

// lookUpBatch answers grabs that came too late for the pool. A holder always hears already_won.
func (e *Engine) lookUpBatch(groups []batch.Group[*tracked, *job]) {
	ctx, cancel := context.WithTimeout(e.background, storeTimeout)
	defer cancel()
	now := e.Now()
	claims, err := e.findClaims(ctx, groups)
	if err != nil {
		e.Log.Warn("claims could not be looked up", "error", err)
	}
	for _, group := range groups {
		status, held := group.Key.status(), claims[group.Key.No]
		for _, j := range group.Items {
			if err != nil {
				j.finish(j.afterFailure(needLookUp))
				continue
			}
			for _, g := range j.grabs {
				_, outcome := status.Decide(g.Claimant, g.Terms, now)
				if outcome == "" {
					outcome = gateOutcomes[j.gate]
				}
				if g.Outcome = outcome; held[g.Claimant].Amount > 0 {
					g.Outcome, g.Slot, g.Amount = packet.AlreadyWon, held[g.Claimant].Slot, held[g.Claimant].Amount
				}
			}
			j.finish(needTake)
		}
	}
}

type winners map[packet.Claimant]packet.Win

type claimsByPacket map[packet.No]winners

// findClaims finds what the claimants hold, in the journal or beyond it.
func (e *Engine) findClaims(ctx context.Context, groups []batch.Group[*tracked, *job]) (claimsByPacket, error) {
	packets := batch.Keys(groups)
	if err := e.refresh(ctx, packets); err != nil {
		return nil, err
	}
	if err := e.sealDue(ctx, packets); err != nil {
		return nil, err
	}
	if err := e.Reader.Fetch(ctx); err != nil {
		return nil, err
	}
	// Small packets are read whole, so they share a look-up. A large one is looked for among its own claimants.
	var small []batch.Group[*tracked, *job]
	claims := make(claimsByPacket, len(groups))
	for i, group := range groups {
		if group.Key.IsSmall() {
			small = append(small, group)
		} else if err := e.addHoldings(ctx, claims, groups[i:i+1]); err != nil {
			return nil, err
		}
	}
	return claims, e.addHoldings(ctx, claims, small)
}

// sealDue makes "too late" final. Until the seal, an append in flight could still turn the user into a holder.
func (e *Engine) sealDue(ctx context.Context, packets []*tracked) error {
	var due []*tracked
	for _, t := range packets {
		if status := t.status(); status.State.Live() && status.IsDue(e.Now()) && !t.sealed.Load() {
			due = append(due, t)
		}
	}
	err := e.Journal.Seal(ctx, numbers(due))
	for _, t := range due {
		t.sealed.Store(err == nil)
	}
	return err
}

func (e *Engine) addHoldings(ctx context.Context, claims claimsByPacket, groups []batch.Group[*tracked, *job]) error {
	var packets []*packet.Packet
	var users []string
	for _, group := range groups {
		before := len(users)
		eachGrab(group, func(g *Grab) { users = append(users, g.User) })
		packets = append(packets, group.Key.Packet)
		e.countLate(group.Key, len(users)-before)
	}
	held, err := e.Reader.Holdings(ctx, packets, users)
	for no, wins := range held {
		claims[no] = make(winners, len(wins))
		for _, win := range wins {
			claims[no][win.Claimant] = win
		}
	}
	return err
}

func eachGrab(group batch.Group[*tracked, *job], visit func(*Grab)) {
	for _, j := range group.Items {
		for _, g := range j.grabs {
			visit(g)
		}
	}
}
