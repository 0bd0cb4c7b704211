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
