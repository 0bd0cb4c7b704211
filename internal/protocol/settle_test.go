package protocol

import (
	"fmt"
	"testing"

	"hongbao/internal/journal"
	"hongbao/internal/packet"
	"hongbao/internal/testenv/rig"
)

func TestDeleteSparesRowsBetweenThoseRead(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p := s.Send(3)
		epoch := s.Advance(p)
		for slot := range 3 {
			s.Append(p, epoch, s.Win(fmt.Sprint("user", slot), slot))
		}
		rows := s.RowIDs()
		must(t, s.Journal.Delete(t.Context(), []journal.RowID{rows[0], rows[2]}))
		if left := s.RowIDs(); len(left) != 1 || left[0] != rows[1] {
			t.Errorf("left are %v, want only row %d", left, rows[1])
		}
	})
}

func TestRowThatCommitsOutOfOrderIsStillPaid(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		far, proxy := s.Proxied()
		p, payment := s.Send(3), proxy.Hold(paysClaims, commits)
		epoch := s.Advance(p)
		settler := far.Node() // ahead of the stall, which the database allows only five seconds
		resume := stallAppend(t, s, p, epoch, s.Win("ann", 0))
		s.Append(p, epoch, s.Win("bob", 1))
		settler.Settling()
		payment.Await()
		must(t, resume()) // the earlier row appears between the settler's read and its delete
		payment.Release()
		s.WantBooks(balances{"ann": rig.Share(0), "bob": rig.Share(1)})
	})
}

func TestLateDeleteCannotHitANewerRow(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p := s.Send(3)
		epoch := s.Advance(p)
		s.Append(p, epoch, s.Win("ann", 0))
		read := s.RowIDs() // by two settlers
		must(t, s.Journal.Delete(t.Context(), read))
		s.Append(p, epoch, s.Win("bob", 1))
		must(t, s.Journal.Delete(t.Context(), read))
		if len(s.Rows(p)) != 1 {
			t.Error("the id was used again, and the slower settler deleted a win that it had not read")
		}
	})
}

func TestSettlementIsPaidOnceWhenTheReplyToItsCommitIsLost(t *testing.T) {
	rig.EachServer(t, func(_ *testing.T, s *rig.Site) {
		far, proxy := s.Proxied()
		p, lost := s.Send(2), proxy.DropReply(paysClaims, commits)
		s.Append(p, s.Advance(p), s.Win("ann", 0), s.Win("bob", 1))
		far.Node().Settling()
		lost.Await()
		s.WantBooks(balances{"ann": rig.Share(0), "bob": rig.Share(1)})
	})
}

func TestSlowSettlerPaysNothingAfterAnotherHasRefunded(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		far, proxy := s.Proxied()
		p, lock, deletion := s.Send(3), proxy.Hold("SKIP LOCKED"), proxy.Hold("DELETE FROM hb_journal")
		s.Append(p, s.Advance(p), s.Win("ann", 0))
		far.Node().Settling()
		lock.Await()
		_, err := s.Node().Settling().Cancel(t.Context(), p)
		must(t, err)
		lock.Release()
		deletion.Await()
		deletion.Release()
		s.WantBooks(balances{"ann": rig.Share(0), rig.Sender: p.Amount - rig.Share(0)})
	})
}

func TestRivalSettlersAndSweepersPayEverythingOnce(t *testing.T) {
	const packets, winners = 8, 5
	rig.Each(t, func(_ *testing.T, s *rig.Site) {
		want, sent := balances{}, make([]*packet.Packet, packets)
		for i := range sent {
			sent[i] = s.Send(winners + 1)
			epoch := s.Advance(sent[i])
			for slot := range winners {
				user := fmt.Sprint("user", (i+slot)%winners)
				s.Append(sent[i], epoch, s.Win(user, slot))
				want[user] += rig.Share(slot)
			}
			want[rig.Sender] += rig.Share(winners)
		}
		s.Skip(rig.Life)
		for _, node := range []*rig.Node{s.Node(), s.Node(), s.Node()} {
			node.Settling().Sweeping()
		}
		for _, p := range sent {
			s.AwaitState(p, packet.Expired)
		}
		s.WantBooks(want)
	})
}

func TestBacklogIsBoundedOverAllPacketsAndSmallOnesOutlastLarge(t *testing.T) {
	const bound = 10
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		large, small, other := s.Send(packet.SmallShares+1), s.Send(5), s.Send(5)
		for slot := range bound - 2 { // credits count as much as wins in the journal
			settleNow(t, s, large, s.Win(fmt.Sprint("user", slot), slot))
		}
		node := s.NodeWith(rig.Options{MaxBacklog: bound})
		wantSlot(t, node.Grab(large, "ann"), packet.Won, bound-2)
		wantOutcome(t, node.Try(large, "bob"), packet.Unavailable)
		wantSlot(t, node.Grab(small, "bob"), packet.Won, 0)
		wantOutcome(t, node.Try(other, "cat"), packet.Unavailable)

		node.Settling().Writing()
		wantSlot(t, node.Grab(other, "cat"), packet.Won, 0)
		wantSlot(t, node.Grab(large, "bob"), packet.Won, bound-1)
	})
}

// appendTogether appends one row, with a win of slot 0 in each packet.
func appendTogether(t *testing.T, s *rig.Site, winners map[*packet.Packet]string) {
	t.Helper()
	var batches []journal.Batch
	for p, user := range winners {
		batches = append(batches, journal.Batch{Winnings: p.Winnings([]packet.Win{s.Win(user, 0)}), Epoch: s.Advance(p)})
	}
	_, err := s.Journal.Append(t.Context(), batches)
	must(t, err)
}

// settleHalfARow returns once a node has settled ann's win. Bob's is in the same row, and its packet is held.
func settleHalfARow(t *testing.T, s *rig.Site) (node *rig.Node, anns *packet.Packet, release func() error) {
	t.Helper()
	anns, bobs := s.Send(3), s.Send(3)
	appendTogether(t, s, map[*packet.Packet]string{anns: "ann", bobs: "bob"})
	release = holdRows(t, s, fmt.Sprint("UPDATE hb_progress SET state = state WHERE packet_no = ", int64(bobs.No)))
	node = s.Node().Settling()
	if node.Settler.CatchUp(t.Context(), anns.No) {
		t.Fatal("a packet that is held kept another from being settled")
	}
	return node, anns, release
}

func TestRowStaysUntilAllItsPacketsAreSettled(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		_, _, release := settleHalfARow(t, s)
		s.WantBalances(balances{"ann": rig.Share(0), "bob": 0})
		if len(s.RowIDs()) != 1 {
			t.Error("the row is gone, with a win that was not settled")
		}
		must(t, release())
		s.WantBooks(balances{"ann": rig.Share(0), "bob": rig.Share(0)})
	})
}

func TestWinWhoseSettlementARollbackLostIsSettledAgain(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		node, anns, release := settleHalfARow(t, s)
		loseSettlement(s, anns)
		must(t, node.Reader.Reset(t.Context()))
		must(t, release())
		s.WantBooks(balances{"ann": rig.Share(0), "bob": rig.Share(0)})
	})
}

func TestConflictFreezesOnlyItsOwnPacketOfARow(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		torn, sound := s.Send(packet.SmallShares+1), s.Send(3)
		settleNow(t, s, torn, s.Win("ann", 0))
		appendTogether(t, s, map[*packet.Packet]string{torn: "bob", sound: "cat"})
		s.Node().Settling().Settler.CatchUp(t.Context())
		s.AwaitSettled()
		if a, b := s.Progress(torn).State, s.Progress(sound).State; a != packet.Frozen || b != packet.Open {
			t.Errorf("the packets are %s and %s, want frozen and open", a, b)
		}
		s.WantBalances(balances{"ann": rig.Share(0), "bob": 0, "cat": rig.Share(0)})
	})
}
