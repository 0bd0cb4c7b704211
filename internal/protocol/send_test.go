package protocol

import (
	"testing"

	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/testenv/rig"
)

func TestSendIsChargedOnceWhenTheReplyToItsCommitIsLost(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		far, proxy := s.Proxied()
		node, order := s.Node(), packet.DefaultOrder()
		order.SenderID, order.Amount, order.Count = "ann", 40, 2
		_, _, err := node.Transfer(t.Context(), "top-up", ledger.Entry{Wallet: rig.Wallet("ann"), Type: ledger.Deposit, Amount: 100})
		must(t, err)

		lost := proxy.DropReply("INSERT INTO hb_packets", commits)
		_, _ = far.Node().Send(t.Context(), "key", order) // the outcome is unknown, so the client repeats it
		lost.Await()
		p, err := node.Send(t.Context(), "key", order)
		must(t, err)
		s.WantBooks(balances{"ann": 60})
		wantOutcome(t, node.Grab(p, "bob"), packet.Won)
	})
}
