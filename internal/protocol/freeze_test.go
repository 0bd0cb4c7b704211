package protocol

import (
	"strings"
	"testing"

	"hongbao/internal/journal"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/testenv/rig"
)

func TestSlotWithTwoHoldersFreezesOnlyItsPacket(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) { checkFreeze(t, s, s.Win("bob", 0)) })
}

func TestUserWithTwoSlotsFreezesOnlyItsPacket(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) { checkFreeze(t, s, s.Win("ann", 1)) })
}

// checkFreeze sets a win against ann's slot 0: once with hers in the ledger, and once with both in the journal.
func checkFreeze(t *testing.T, s *rig.Site, conflicting packet.Win) {
	settled, unsettled, sound := s.Send(3), s.Send(3), s.Send(3)
	_, err := s.Ledger.Settle(t.Context(), map[packet.No][]packet.Win{settled.No: {s.Win("ann", 0)}})
	must(t, err)
	s.Append(settled, s.Advance(settled), conflicting)
	s.Append(unsettled, s.Advance(unsettled), s.Win("ann", 0), conflicting)
	s.Append(sound, s.Advance(sound), s.Win("cat", 0))
	rows := map[*packet.Packet]packet.Winnings{settled: s.Rows(settled)[0], unsettled: s.Rows(unsettled)[0]}

	s.Skip(rig.Life)
	node := s.Node().Settling().Sweeping()
	s.AwaitState(sound, packet.Expired)
	s.AwaitSettled()
	for p, row := range rows {
		if state, gate := s.Progress(p).State, s.Fence(p).Gate; state != packet.Frozen || gate != journal.Sealed {
			t.Errorf("the packet is %s and its gate %s, want frozen and sealed", state, gate)
		}
		const setAside = "SELECT COUNT(*) FROM hb_quarantine WHERE packet_no = ? AND wins = ?"
		if s.Number(s.JournalDB, setAside, int64(p.No), packet.AppendWins(nil, row.Wins)) != 1 {
			t.Error("the wins are not in quarantine")
		}
		if _, err := node.Cancel(t.Context(), p); !problem.Is(err, problem.WrongState) {
			t.Errorf("a cancel gave %v, want wrong_state", err)
		}
		if findings := s.Findings(); !strings.Contains(findings, string(p.ID)+": it is frozen") {
			t.Errorf("the audit does not name the packet:\n%s", findings)
		}
		wantOutcome(t, node.Try(p, "bob"), packet.Unavailable)
	}
	s.WantBalances(balances{"ann": rig.Share(0), "bob": 0, "cat": rig.Share(0), rig.Sender: sound.Amount - rig.Share(0)})
}

func TestDamagedRowFreezesItsPacketAndKeepsItsBytes(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p := s.Send(3)
		whole := packet.PackWinnings([]packet.Winnings{p.Winnings([]packet.Win{s.Win("ann", 0)})})
		cut := whole[:len(whole)-1]
		s.Exec(s.JournalDB, "INSERT INTO hb_journal (id, wins) VALUES (?, ?)", int64(journal.NewWriter()+1), cut)
		s.Node().Settling()
		s.AwaitState(p, packet.Frozen)
		s.AwaitSettled()
		if s.Number(s.JournalDB, "SELECT COUNT(*) FROM hb_quarantine WHERE wins = ?", cut) != 1 {
			t.Error("the row's bytes are not in quarantine")
		}
	})
}
