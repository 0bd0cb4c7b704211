package protocol

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"hongbao/internal/grab"
	"hongbao/internal/packet"
	"hongbao/internal/testenv"
	"hongbao/internal/testenv/rig"
)

// stopwatch is a clock that shows a chosen moment of a rain.
type stopwatch struct {
	rain    *packet.Packet
	elapsed atomic.Int64
}

func (w *stopwatch) set(elapsed time.Duration) { w.elapsed.Store(int64(elapsed)) }
func (w *stopwatch) now() time.Time            { return w.rain.OpensAt.Add(time.Duration(w.elapsed.Load())) }

// aged keeps the drops that fell at least from, and less than to, ago.
func (w *stopwatch) aged(drops []packet.Claimant, from, to time.Duration) []packet.Claimant {
	return slices.DeleteFunc(slices.Clone(drops), func(who packet.Claimant) bool {
		age := w.now().Sub(w.rain.DropAt(who))
		return age < from || age >= to
	})
}

func dropsOf(p *packet.Packet, name string, users int) (drops []packet.Claimant) {
	for user := range users {
		for drop := range p.Rain.Drops {
			drops = append(drops, packet.Claimant{User: fmt.Sprint(name, user), Ticket: drop})
		}
	}
	return drops
}

func isLucky(p *packet.Packet, who packet.Claimant) bool {
	step, _ := new(p.Fresh()).Decide(who, packet.Terms{IsCatch: true}, p.DropAt(who))
	return step == packet.Take
}

// catchAll repeats the catches whose outcome is unknown, as a client does.
func catchAll(t *testing.T, n *rig.Node, p *packet.Packet, drops ...packet.Claimant) []grab.Grab {
	t.Helper()
	grabs := make([]grab.Grab, len(drops))
	for i, who := range drops {
		grabs[i] = grab.Grab{PacketID: p.ID, Claimant: who, Terms: packet.Terms{IsCatch: true}}
	}
	testenv.Eventually(t, "every catch is answered", func() (answered bool) {
		must(t, n.Engine.Grab(t.Context(), grabs))
		answered = true
		for i := range grabs {
			if grabs[i].Outcome == packet.Unavailable {
				grabs[i].Outcome, answered = "", false
			}
		}
		return answered
	})
	return grabs
}

// A script cannot win more than its lucky drops, so it has no edge if the slow player wins all of theirs.
func TestRetryingScriptAndSlowPlayerBothWinExactlyTheirLuckyDrops(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		const step, reaction = 250 * time.Millisecond, 2 * time.Second
		p := s.Rain(200, packet.Rain{Seconds: 100, Drops: 10, WinChance: 0.09, MaxWins: 10})
		watch := &stopwatch{rain: p}
		node := s.NodeWith(rig.Options{Now: watch.now})
		scripts, players := dropsOf(p, "script", 100), dropsOf(p, "player", 100)

		won := map[packet.Claimant]int{}
		for elapsed := time.Duration(0); elapsed < p.Rain.Duration()+packet.CatchWindow; elapsed += step {
			watch.set(elapsed)
			eager := watch.aged(scripts, -step, packet.CatchWindow+step)
			taps := slices.Concat(eager, eager, watch.aged(players, reaction, reaction+step))
			for _, g := range catchAll(t, node, p, taps...) {
				if g.Outcome == packet.Won {
					won[g.Claimant]++
				}
			}
		}

		for _, who := range append(scripts, players...) {
			if lucky := isLucky(p, who); won[who] > 1 || (won[who] == 1) != lucky {
				t.Errorf("%v won %d times, and its luck is %t", who, won[who], lucky)
			}
		}
		if len(won) < p.Count*3/4 {
			t.Errorf("only %d of %d shares went, so the budget was never tight", len(won), p.Count)
		}
	})
}

func TestEachTenthOfARainPaysExactlyItsPartToAGreedyCrowd(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p := s.Rain(50, packet.Rain{Seconds: 100, Drops: 100, WinChance: 1, MaxWins: 2})
		watch := &stopwatch{rain: p}
		node, paid := s.NodeWith(rig.Options{Now: watch.now}), balances{rig.Sender: 0}
		wins, total := map[string]int{}, 0
		for tenth := 1; tenth <= 10; tenth++ {
			watch.set(time.Duration(tenth) * 10 * time.Second)
			var taps []packet.Claimant
			for _, who := range dropsOf(p, "user", 40) {
				if who.Ticket >= 10*tenth-3 && who.Ticket < 10*tenth {
					taps = append(taps, who)
				}
			}
			for _, g := range catchAll(t, node, p, taps...) {
				if g.Outcome == packet.Won {
					total, wins[g.User], paid[g.User] = total+1, wins[g.User]+1, paid[g.User]+g.Amount
				}
				if wins[g.User] > 2 {
					t.Fatalf("%s passed the cap", g.User)
				}
			}
			if total != 5*tenth {
				t.Fatalf("%d shares are out after %d tenths", total, tenth)
			}
			losePool(t, s, p)
		}
		node.Settling()
		s.WantBooks(paid)
	})
}

func TestUnluckyDropIsAnsweredWithoutAStore(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		p := s.Rain(1000, packet.Rain{Seconds: 1000, Drops: 1000, WinChance: 0.5, MaxWins: 1})
		byLuck := map[bool][]packet.Claimant{}
		for user := range 200 {
			who := packet.Claimant{User: fmt.Sprint(user)}
			byLuck[isLucky(p, who)] = append(byLuck[isLucky(p, who)], who)
		}
		var takes atomic.Int64
		far, proxy := s.Proxied()
		watch := &stopwatch{rain: p}
		watch.set(time.Second)
		node := far.NodeWith(rig.Options{Now: watch.now, Pools: watchedPools{Store: s.Pools, afterTake: func() { takes.Add(1) }}})
		wantOutcome(t, catchAll(t, node, p, byLuck[true][0])[0], packet.Won)

		before := takes.Load()
		defer proxy.Partition()()
		for _, elapsed := range []time.Duration{time.Second, time.Minute} {
			watch.set(elapsed)
			for _, g := range catchAll(t, node, p, byLuck[false]...) {
				wantOutcome(t, g, packet.Missed)
			}
		}
		if before == 0 || takes.Load() != before {
			t.Errorf("the lucky drop made %d takes, and the unlucky ones %d", before, takes.Load()-before)
		}
	})
}

func TestSlotTakenAsAPauseLandsIsRefusedAndComesBack(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p := s.Rain(2, packet.Rain{Seconds: 1000, Drops: 1000, WinChance: 1, MaxWins: 1})
		operator, watch := s.Node().Settling(), &stopwatch{rain: p}
		setPaused := func(paused bool) {
			if _, err := operator.SetPaused(t.Context(), p, paused); err != nil {
				t.Error(err)
			}
		}
		var armed atomic.Bool
		node := s.NodeWith(rig.Options{Now: watch.now, Pools: watchedPools{Store: s.Pools, afterTake: func() {
			if armed.Swap(false) {
				setPaused(true)
			}
		}}})
		watch.set(p.Rain.Duration())
		catch := func(user string) grab.Grab { return catchAll(t, node, p, packet.Claimant{User: user, Ticket: 999})[0] }

		wantSlot(t, catch("bo"), packet.Won, 0)
		armed.Store(true)
		wantOutcome(t, catch("cy"), packet.OutcomePaused)
		wantSlot(t, catch("bo"), packet.AlreadyWon, 0)
		setPaused(false)
		wantSlot(t, catch("di"), packet.Won, 1)
		s.WantBooks(balances{"bo": rig.Share(0), "cy": 0, "di": rig.Share(1)})
	})
}
