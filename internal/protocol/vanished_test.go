package protocol

import (
	"testing"

	"hongbao/internal/packet"
	"hongbao/internal/testenv/rig"
)

func TestPacketThatTheLedgerHasLostGivesNoWin(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, node := s.Send(3), s.Node()
		wantSlot(t, node.Grab(p, "ann"), packet.Won, 0)

		s.Exec(s.LedgerDB, "DELETE FROM hb_progress")
		s.Exec(s.JournalDB, "DELETE FROM hb_journal")
		s.Exec(s.JournalDB, "DELETE FROM hb_pools")

		wantOutcome(t, node.Try(p, "bob"), packet.Unavailable)
	})
}
