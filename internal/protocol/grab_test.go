package protocol

import (
	"sync/atomic"
	"testing"

	"hongbao/internal/packet"
	"hongbao/internal/testenv"
	"hongbao/internal/testenv/rig"
)

func TestEarlierSlotIsAppendedAgainUntilKnownDurable(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, node := s.Send(3), s.Node()
		plant(t, s, p, s.Advance(p))
		takeAndDie(t, s, p, "ann")
		for range 2 {
			wantSlot(t, node.Grab(p, "ann"), packet.AlreadyWon, 0)
			if rows := s.Rows(p); len(rows) != 1 {
				t.Fatalf("the journal has %d rows, want 1", len(rows))
			}
		}
		wantSlot(t, s.Node().Grab(p, "ann"), packet.AlreadyWon, 0) // another node cannot know, and appends it again
		node.Settling()
		s.WantBooks(balances{"ann": rig.Share(0)})
	})
}

func TestDurableMarkCountsOnlyInItsEpoch(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, node := s.Send(3), s.Node()
		old := s.Advance(p)
		wantSlot(t, node.Grab(p, "bob"), packet.Won, 0)
		plant(t, s, p, old, s.Win("ann", 0)) // an old master, on which she took the slot but never appended it
		wantSlot(t, node.Grab(p, "ann"), packet.Won, 1)
	})
}

func TestSoldOutNeedsTheCurrentEpoch(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p := s.Send(1)
		plant(t, s, p, s.Advance(p), s.Win("never appended", 0))
		s.Advance(p)
		wantSlot(t, s.Node().Grab(p, "ann"), packet.Won, 0)
	})
}

func TestPoolThatWentBackIsReloaded(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, node := s.Send(3), s.Node()
		wantSlot(t, node.Grab(p, "ann"), packet.Won, 0)
		plant(t, s, p, s.Fence(p).Epoch)
		wantSlot(t, node.Grab(p, "bob"), packet.Won, 1)
	})
}

func TestSlotTakenBeforeACancelIsNotWonAfterIt(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, canceller := s.Send(3), s.Node()
		plant(t, s, p, s.Advance(p))
		node := s.NodeWith(rig.Options{Pools: watchedPools{Store: s.Pools, afterTake: func() {
			if _, err := canceller.Cancel(t.Context(), p); err != nil {
				t.Error(err)
			}
		}}})
		wantOutcome(t, node.Grab(p, "ann"), packet.OutcomeCancelled)
		s.WantBooks(balances{rig.Sender: p.Amount, "ann": 0})
	})
}

func TestHolderHearsAlreadyWonWhenItIsTooLate(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, node := s.Send(3), s.Node()
		s.Append(p, s.Advance(p), s.Win("ann", 1))
		s.Skip(rig.Life)
		wantSlot(t, node.Grab(p, "ann"), packet.AlreadyWon, 1) // from the journal
		wantOutcome(t, node.Grab(p, "bob"), packet.OutcomeExpired)
		node.Settling().Sweeping()
		s.AwaitState(p, packet.Expired)
		wantSlot(t, node.Grab(p, "ann"), packet.AlreadyWon, 1) // from the ledger
	})
}

func TestLateTapsLeaveTheDatabaseAloneWhileHoldersAreStillKnown(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, node := s.Send(1), s.Node().Settling()
		wantSlot(t, node.Grab(p, "ann"), packet.Won, 0)
		s.AwaitState(p, packet.Finished)
		// Only an answer from memory can come while the claims are out of reach.
		testenv.Eventually(t, "a stranger is refused without a query", func() bool {
			for range 20 { // the holders are read in the background, which needs the claims in place
				wantOutcome(t, node.Grab(p, "bob"), packet.SoldOut)
			}
			s.Exec(s.LedgerDB, "ALTER TABLE hb_claim_runs RENAME TO hb_away")
			defer s.Exec(s.LedgerDB, "ALTER TABLE hb_away RENAME TO hb_claim_runs")
			return node.Try(p, "cy").Outcome == packet.SoldOut
		})
		wantSlot(t, node.Grab(p, "ann"), packet.AlreadyWon, 0)
	})
}

func TestUserWhoHeardExpiredCanNoLongerWin(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p := s.Send(3)
		epoch := s.Advance(p)
		s.Skip(rig.Life)
		wantOutcome(t, s.Node().Grab(p, "ann"), packet.OutcomeExpired)
		if s.Append(p, epoch, s.Win("ann", 0)) {
			t.Error("her earlier grab, delayed on another node, still won")
		}
	})
}

func TestLookUpFindsAWinThatIsSettledMeanwhile(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		p := s.Send(3)
		s.Append(p, s.Advance(p), s.Win("ann", 1))
		s.Skip(rig.Life)
		wantSlot(t, grabAcrossSettlement(s, p, "ann"), packet.AlreadyWon, 1)
	})
}

func TestWinIsPaidOnceWhenTheReplyToItsCommitIsLost(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		far, proxy := s.Proxied()
		p, lost := s.Send(3), proxy.DropReply(appendsWins, commits)
		wantSlot(t, far.Node().Grab(p, "ann"), packet.Won, 0)
		lost.Await()
		s.Node().Settling()
		s.WantBooks(balances{"ann": rig.Share(0)})
	})
}

func TestNodeCutOffFromTheJournalGivesNoSlotTwice(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		far, proxy := s.Proxied()
		p, heals := s.Send(3), make(chan func(), 1)
		plant(t, s, p, s.Advance(p))
		var cut atomic.Bool
		ann := grabLater(far.NodeWith(rig.Options{Pools: watchedPools{Store: s.Pools, afterTake: func() {
			if !cut.Swap(true) {
				heals <- proxy.Partition()
			}
		}}}), p, "ann")
		heal := <-heals
		losePool(t, s, p)
		wantSlot(t, s.Node().Settling().Grab(p, "bob"), packet.Won, 0)
		heal()
		wantSlot(t, <-ann, packet.Won, 1)
		s.WantBooks(balances{"bob": rig.Share(0), "ann": rig.Share(1)})
	})
}
