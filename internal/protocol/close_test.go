package protocol

import (
	"bytes"
	"fmt"
	"testing"

	"hongbao/internal/packet"
	"hongbao/internal/testenv/rig"
)

func TestRefundWaitsForUnsettledWins(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		won, untouched, node := s.Send(3), s.Send(2), s.Node()
		s.Append(won, s.Advance(won), s.Win("ann", 0))
		s.Skip(rig.Life)
		waiting, err := node.Settler.Close(t.Context(), []packet.No{won.No, untouched.No})
		if must(t, err); len(waiting) != 1 || waiting[0] != won.No {
			t.Errorf("waiting are %v, want only %d", waiting, won.No)
		}
		s.WantBalances(balances{rig.Sender: untouched.Amount})
		node.Settling().Sweeping()
		s.AwaitState(won, packet.Expired)
		s.WantBooks(balances{"ann": rig.Share(0), rig.Sender: untouched.Amount + won.Amount - rig.Share(0)})
	})
}

func TestRefundLeavesOutAWinCommittedJustBeforeTheSeal(t *testing.T) {
	rig.EachServer(t, func(_ *testing.T, s *rig.Site) {
		far, proxy := s.Proxied()
		p := s.Send(3)
		epoch, lock := s.Advance(p), holdFenceLock(s, proxy)
		s.Skip(rig.Life)
		far.Node().Sweeping()
		lock.Await()
		s.Append(p, epoch, s.Win("ann", 0))
		lock.Release()
		s.Node().Settling()
		s.AwaitState(p, packet.Expired)
		s.WantBooks(balances{"ann": rig.Share(0), rig.Sender: p.Amount - rig.Share(0)})
	})
}

func TestHalfReadBacklogRefundsNothing(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		for _, read := range []string{"SELECT id FROM hb_journal", "SELECT id, wins FROM hb_journal"} {
			far, proxy := s.Proxied()
			a, b, node := s.Send(3), s.Send(3), far.Node()
			s.Append(a, s.Advance(a), s.Win("ann", 0))
			s.Append(b, s.Advance(b), s.Win("bob", 0))
			ids := s.RowIDs()
			cut := proxy.CutReply(func(reply []byte) (inLastRow int) {
				for _, id := range ids {
					inLastRow = max(inLastRow, bytes.Index(reply, fmt.Append(nil, id)))
				}
				return inLastRow
			}, read)
			s.Skip(rig.Life)
			_, _ = node.Settler.Close(t.Context(), []packet.No{a.No, b.No}) // it may fail, or read again
			cut.Await()
			s.WantBalances(balances{rig.Sender: 0})
		}
	})
}

func TestSweeperFinishesAHalfClosedCancel(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		marked, sealed, open := s.Send(3), s.Send(3), s.Send(3)
		s.Append(marked, s.Advance(marked), s.Win("ann", 0))
		s.Append(sealed, s.Advance(sealed), s.Win("bob", 0))
		must(t, s.Ledger.MarkCancelled(t.Context(), []packet.No{marked.No, sealed.No}))
		must(t, s.Journal.Seal(t.Context(), []packet.No{sealed.No}))

		node := s.Node().Settling().Sweeping()
		s.AwaitState(marked, packet.Cancelled)
		s.AwaitState(sealed, packet.Cancelled)
		s.WantBooks(balances{"ann": rig.Share(0), "bob": rig.Share(0), rig.Sender: 2 * (marked.Amount - rig.Share(0))})
		wantOutcome(t, node.Grab(marked, "cat"), packet.OutcomeCancelled)
		wantOutcome(t, node.Grab(open, "cat"), packet.Won)
	})
}

func TestRefundIsPaidOnceWhenTheReplyToItsCommitIsLost(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		far, proxy := s.Proxied()
		p, node, lost := s.Send(3), far.Node(), proxy.DropReply("INSERT INTO hb_entries", commits)
		_, _ = node.Cancel(t.Context(), p) // the outcome is unknown, so the client repeats it
		lost.Await()
		status, err := node.Cancel(t.Context(), p)
		if must(t, err); status.State != packet.Cancelled || status.RefundedAmount != p.Amount {
			t.Errorf("the repeat shows %+v", status.Progress)
		}
		s.WantBooks(balances{rig.Sender: p.Amount})
	})
}
