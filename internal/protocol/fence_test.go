package protocol

import (
	"testing"

	"hongbao/internal/journal"
	"hongbao/internal/packet"
	"hongbao/internal/pool"
	"hongbao/internal/testenv/rig"
)

func TestAppendKeepsOnlyWinsOfTheCurrentEpoch(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		reloaded, other := s.Send(3), s.Send(3)
		old, current := s.Advance(reloaded), s.Advance(other)
		s.Advance(reloaded)
		wins := []packet.Win{s.Win("ann", 0)}
		fences, err := s.Journal.Append(t.Context(), []journal.Batch{
			{Winnings: reloaded.Winnings(wins), Epoch: old}, {Winnings: other.Winnings(wins), Epoch: current},
			{Winnings: other.Winnings(nil), Epoch: current}, // a node that forgets a packet may bring it twice
		})
		must(t, err)
		if fences[0].Accepts(old) || len(s.Rows(reloaded)) != 0 {
			t.Error("a win of an old epoch was accepted")
		}
		if !fences[1].Accepts(current) || !fences[2].Accepts(current) || len(s.Rows(other)) != 1 {
			t.Error("the rest of the batch was refused with it")
		}
	})
}

func TestAppendKeepsNoWinAfterTheSeal(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p := s.Send(3)
		epoch := s.Advance(p)
		must(t, s.Journal.Seal(t.Context(), []packet.No{p.No}))
		if s.Append(p, epoch, s.Win("ann", 0)) || len(s.Rows(p)) != 0 {
			t.Error("a win was accepted after the seal")
		}
	})
}

func TestOneOfManyRivalsWritesTheNextEpoch(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p := s.Send(3)
		for round := range pool.Epoch(2) { // in the first there is no row to lock
			from, rivals := s.Fence(p).Epoch, map[pool.Epoch]<-chan bool{}
			for i := range pool.Epoch(4) {
				to := 10*round + i + 1
				rivals[to] = later(func() bool {
					fences, err := s.Journal.Advance(t.Context(), map[packet.No]journal.Swap{p.No: {From: from, To: to}})
					return err == nil && fences[p.No].Accepts(to)
				})
			}
			var winners []pool.Epoch
			for to, won := range rivals {
				if <-won {
					winners = append(winners, to)
				}
			}
			if stored := s.Fence(p).Epoch; len(winners) != 1 || winners[0] != stored {
				t.Fatalf("after epoch %d the winners are %v, and the journal has %d", from, winners, stored)
			}
		}
	})
}

func TestSealHoldsForAPoolThatWasNeverLoaded(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p := s.Send(3)
		must(t, s.Journal.Seal(t.Context(), []packet.No{p.No}))
		wantOutcome(t, s.Node().Grab(p, "ann"), packet.OutcomeExpired)
	})
}

func TestSealOutlastsTheRefund(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p := s.Send(3)
		_, err := s.Node().Cancel(t.Context(), p)
		must(t, err)
		// This is the first load of a node that saw the packet open, and then stalled.
		if s.Append(p, s.Advance(p), s.Win("ann", 0)) {
			t.Fatal("a refunded packet gave a win")
		}
		s.WantBooks(balances{rig.Sender: p.Amount})
	})
}
