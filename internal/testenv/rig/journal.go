package rig

import (
	"hongbao/internal/journal"
	"hongbao/internal/packet"
	"hongbao/internal/pool"
	"hongbao/internal/sqldb"
	"hongbao/internal/testenv"
)

// Fence reads a packet's fence.
func (s *Site) Fence(p *packet.Packet) journal.Fence {
	s.t.Helper()
	fences, err := s.Journal.Fences(s.t.Context(), []packet.No{p.No})
	s.must(err)
	return fences[p.No]
}

// Advance writes a new epoch, as a node does that then dies. Its lease is over at once, to spare tests the wait.
func (s *Site) Advance(p *packet.Packet) pool.Epoch {
	s.t.Helper()
	from := s.Fence(p).Epoch
	_, err := s.Journal.Advance(s.t.Context(), map[packet.No]journal.Swap{p.No: {From: from, To: from + 1}})
	s.must(err)
	s.Exec(s.JournalDB, "UPDATE hb_pools SET lease_until = 0 WHERE packet_no = ?", int64(p.No))
	return from + 1
}

// Append offers wins to the journal as one row, and reports whether the fence accepted them.
func (s *Site) Append(p *packet.Packet, epoch pool.Epoch, wins ...packet.Win) bool {
	s.t.Helper()
	fences, err := s.Journal.Append(s.t.Context(), []journal.Batch{{Winnings: p.Winnings(wins), Epoch: epoch}})
	s.must(err)
	return fences[0].Accepts(epoch)
}

// Rows reads a packet's part of each row in the journal.
func (s *Site) Rows(p *packet.Packet) (rows []packet.Winnings) {
	s.t.Helper()
	s.must(s.Journal.EachWinnings(s.t.Context(), func(w packet.Winnings) {
		if w.No == p.No {
			rows = append(rows, w)
		}
	}))
	return rows
}

// RowIDs lists the journal's rows in order.
func (s *Site) RowIDs() []journal.RowID {
	s.t.Helper()
	ids, err := sqldb.Column[journal.RowID](s.JournalDB.Read(s.t.Context()), "SELECT id FROM hb_journal ORDER BY id")
	s.must(err)
	return ids
}

// AwaitSettled waits until the journal is empty.
func (s *Site) AwaitSettled() {
	s.t.Helper()
	testenv.Eventually(s.t, "the journal is empty", func() bool { return s.Number(s.JournalDB, "SELECT COUNT(*) FROM hb_journal") == 0 })
}
