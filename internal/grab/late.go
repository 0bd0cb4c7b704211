package grab

import (
	"context"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/journal"
	"hongbao/internal/packet"
)

// gateOutcomes is what a closed gate means while the ledger does not say so yet.
var gateOutcomes = map[journal.Gate]packet.Outcome{
	journal.Sealed: packet.OutcomeExpired, // by the clock of the node that sealed it
	journal.Paused: packet.OutcomePaused,
}

// lateTaps answers grabs that came too late for the pool. A holder always hears already_won.
type lateTaps struct {
	Config
	chores context.Context
	cache  *packetCache

	lookUps *batch.Queue[*tracked, *job]
	rosters *batch.Queue[*tracked, struct{}]
}

func newLateTaps(chores context.Context, config Config, cache *packetCache, limits batch.Limits) *lateTaps {
	l := &lateTaps{Config: config, chores: chores, cache: cache}
	l.lookUps = batch.NewQueue(limits, l.lookUpBatch)
	l.rosters = batch.NewQueue(choreLimits, l.rosterBatch)
	return l
}

func (l *lateTaps) close() {
	l.lookUps.Close()
	l.rosters.Close()
}

func (l *lateTaps) lookUpBatch(groups []jobGroup) {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	now := l.Now()
	claims, err := l.findClaims(ctx, groups)
	if err != nil {
		l.Log.Warn("claims could not be looked up", "error", err)
	}
	for _, group := range groups {
		status, held := group.Key.status(), claims[group.Key.No]
		for _, j := range group.Items {
			if err != nil {
				j.handBack(stepFailed)
				continue
			}
			answerLate(j, &status, held, now)
			j.handBack(stepDone)
		}
	}
}

// answerLate leaves a grab unanswered if the packet takes grabs after all.
func answerLate(j *job, status *packet.Status, held winners, now time.Time) {
	for _, g := range j.grabs {
		if win := held[g.Claimant]; win.Amount > 0 {
			g.Outcome, g.Slot, g.Amount = packet.AlreadyWon, win.Slot, win.Amount
			continue
		}
		_, g.Outcome = status.Decide(g.Claimant, g.Terms, now)
		if g.Outcome == "" {
			g.Outcome = gateOutcomes[j.gate]
		}
	}
}

type winners map[packet.Claimant]packet.Win

type claimsByPacket map[packet.No]winners

// findClaims finds what the claimants hold, in the journal or beyond it.
func (l *lateTaps) findClaims(ctx context.Context, groups []jobGroup) (claimsByPacket, error) {
	packets := batch.Keys(groups)
	if err := l.cache.refresh(ctx, packets); err != nil {
		return nil, err
	}
	if err := l.sealDue(ctx, packets); err != nil {
		return nil, err
	}
	if err := l.Reader.Fetch(ctx); err != nil {
		return nil, err
	}
	// Small packets are read whole, so they share a look-up. A large one is looked for among its own claimants.
	var small []jobGroup
	claims := make(claimsByPacket, len(groups))
	for i, group := range groups {
		if group.Key.IsSmall() {
			small = append(small, group)
		} else if err := l.addHoldings(ctx, claims, groups[i:i+1]); err != nil {
			return nil, err
		}
	}
	return claims, l.addHoldings(ctx, claims, small)
}

// sealDue makes "too late" final. Until the seal, an append in flight could still turn the user into a holder.
func (l *lateTaps) sealDue(ctx context.Context, packets []*tracked) error {
	var due []*tracked
	for _, t := range packets {
		if status := t.status(); status.State.Live() && status.IsDue(l.Now()) && !t.sealed.Load() {
			due = append(due, t)
		}
	}
	err := l.Journal.Seal(ctx, numbers(due))
	for _, t := range due {
		t.sealed.Store(err == nil)
	}
	return err
}

func (l *lateTaps) addHoldings(ctx context.Context, claims claimsByPacket, groups []jobGroup) error {
	var packets []*packet.Packet
	var users []string
	for _, group := range groups {
		before := len(users)
		for _, j := range group.Items {
			for _, g := range j.grabs {
				users = append(users, g.User)
			}
		}
		packets = append(packets, group.Key.Packet)
		l.countLate(group.Key, len(users)-before)
	}
	held, err := l.Reader.Holdings(ctx, packets, users)
	for no, wins := range held {
		claims[no] = make(winners, len(wins))
		for _, win := range wins {
			claims[no][win.Claimant] = win
		}
	}
	return err
}
