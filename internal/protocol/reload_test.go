package protocol

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"hongbao/internal/grab"
	"hongbao/internal/journal"
	"hongbao/internal/packet"
	"hongbao/internal/testenv"
	"hongbao/internal/testenv/rig"
)

// grabAcrossSettlement settles everything just before the grab reads the journal. A node that has
// read the ledger by then finds the wins in neither.
func grabAcrossSettlement(s *rig.Site, p *packet.Packet, user string) grab.Grab {
	far, proxy := s.Proxied()
	node := far.Node()
	read := proxy.Hold(readsJournal)
	answer := grabLater(node, p, user)
	read.Await()
	s.Node().Settling()
	s.AwaitSettled()
	read.Release()
	return <-answer
}

func TestReloadKeepsEveryHolderAndFreesTheGaps(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, node := s.Send(4), s.Node()
		_, err := s.Ledger.Settle(t.Context(), map[packet.No][]packet.Win{p.No: {s.Win("settled", 0), s.Win("in both", 3)}})
		must(t, err)
		s.Append(p, s.Advance(p), s.Win("unsettled", 2), s.Win("in both", 3))
		wantSlot(t, node.Grab(p, "new"), packet.Won, 1)
		for user, slot := range map[string]int{"settled": 0, "unsettled": 2, "in both": 3} {
			wantSlot(t, node.Grab(p, user), packet.AlreadyWon, slot)
		}
		wantOutcome(t, node.Grab(p, "late"), packet.SoldOut)
	})
}

func TestReloadFindsAWinThatIsSettledMeanwhile(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		p := s.Send(3)
		s.Append(p, s.Advance(p), s.Win("ann", 0))
		wantSlot(t, grabAcrossSettlement(s, p, "bob"), packet.Won, 1)
	})
}

func TestReloadFindsAWinCommittedJustBeforeItsFence(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		far, proxy := s.Proxied()
		p := s.Send(3)
		epoch, lock := s.Advance(p), holdFenceLock(s, proxy)
		bob := grabLater(far.Node(), p, "bob")
		lock.Await()
		if !s.Append(p, epoch, s.Win("ann", 0)) {
			t.Fatal("the old epoch was over before the reload had fenced it")
		}
		lock.Release()
		wantSlot(t, <-bob, packet.Won, 1)
	})
}

func TestSendersLateFirstLoadForgetsNoHolder(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, sender := s.Send(2), s.Node()
		s.Append(p, s.Advance(p), s.Win("ann", 0)) // through another node
		sender.Engine.Prepare(p, []int64{rig.Share(0), rig.Share(1)})
		wantSlot(t, sender.Grab(p, "bob"), packet.Won, 1)
	})
}

func TestLoadInDoubtStartsAgainUnderANewEpoch(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, other, ann := s.Send(3), s.Node(), make(chan grab.Grab, 1)
		var doubted atomic.Bool
		node := s.NodeWith(rig.Options{Pools: watchedPools{Store: s.Pools, afterLoad: func(errs []error) {
			if !doubted.Swap(true) { // the load took effect and is in use, but its reply never comes
				ann <- other.Grab(p, "ann")
				errs[0] = context.DeadlineExceeded
			}
		}}})
		wantSlot(t, node.Grab(p, "bob"), packet.Won, 1)
		wantSlot(t, <-ann, packet.Won, 0)
	})
}

func TestOtherNodesWaitWhileASlowLoadRenewsItsLease(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		// On a busy machine a renewal may come too late, which shows nothing.
		testenv.Eventually(t, "a lease lasts while another node tries", func() bool {
			var takes atomic.Int64
			p, other := s.Send(3), s.NodeWith(rig.Options{Pools: watchedPools{Store: s.Pools, afterTake: func() { takes.Add(1) }}})
			slow, finishLoad := context.WithCancel(t.Context())
			defer finishLoad()
			ann := grabLater(s.NodeWith(rig.Options{Pools: watchedPools{Store: s.Pools, beforeLoad: func() { <-slow.Done() }}}), p, "ann")
			leaseEnd := func() int64 {
				return s.Number(s.JournalDB, "SELECT lease_until FROM hb_pools WHERE packet_no = ?", int64(p.No))
			}
			testenv.Eventually(t, "the load has its lease", func() bool { return leaseEnd() != 0 })
			epoch, first := s.Fence(p).Epoch, leaseEnd()
			testenv.Eventually(t, "the lease is renewed", func() bool { return leaseEnd() > first })
			renewed := time.UnixMilli(leaseEnd())

			bob := grabLater(other, p, "bob")
			testenv.Eventually(t, "the other node has tried often", func() bool { return takes.Load() >= 6 || len(bob) > 0 })
			finishLoad()
			wantOutcome(t, <-ann, packet.Won)
			wantOutcome(t, <-bob, packet.Won)
			kept := s.Fence(p).Epoch == epoch
			if !kept && time.Now().Before(renewed) {
				t.Fatal("the other node cancelled the load")
			}
			return kept
		})
	})
}

func TestLeaseOfADeadNodeLapses(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p := s.Send(3)
		_, err := s.Journal.Advance(t.Context(), map[packet.No]journal.Swap{p.No: {To: 1}})
		must(t, err)
		wantSlot(t, s.Node().Grab(p, "ann"), packet.Won, 0)
	})
}

func TestLostSlotComesBack(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, node := s.Send(2), s.Node().Settling()
		plant(t, s, p, s.Advance(p))
		takeAndDie(t, s, p, "gone")
		wantSlot(t, node.Grab(p, "ann"), packet.Won, 1)
		testenv.Eventually(t, "the lost slot is won", func() bool { return node.Grab(p, "bob").Outcome.Holds() })
		wantOutcome(t, node.Grab(p, "gone"), packet.SoldOut)
		s.WantBooks(balances{"bob": rig.Share(0), "ann": rig.Share(1), "gone": 0})
	})
}
