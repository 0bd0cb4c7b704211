package protocol

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"hongbao/internal/journal"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
	"hongbao/internal/testenv/rig"
	"hongbao/internal/wallets"
)

// wantReads checks that each kind of read shows exactly the given wins. They are one user's, and all that she has.
func wantReads(t *testing.T, when string, n *rig.Node, p *packet.Packet, wins []packet.Win) {
	t.Helper()
	user, total := wins[0].User, int64(0)
	for _, win := range wins {
		total += win.Amount
	}
	balance, err := n.Reader.Balance(t.Context(), rig.Wallet(user))
	must(t, err)
	if balance != money.Of(total) {
		t.Errorf("%s: the wallet has %s, want %d", when, balance, total)
	}
	views, err := n.View(t.Context(), user, p)
	must(t, err)
	if v := views[0]; v.ClaimedCount != len(wins) || v.ClaimedAmount != total || !slices.Equal(v.Claims, wins) {
		t.Errorf("%s: the packet has %d in %d claims, and %d are the user's; want %d in %d",
			when, v.ClaimedAmount, v.ClaimedCount, len(v.Claims), total, len(wins))
	}
	claims, err := n.Claims(t.Context(), p, "", 0, 1000)
	must(t, err)
	if !slices.Equal(claims, wins) {
		t.Errorf("%s: the claims are %v, want %v", when, claims, wins)
	}
	lines, err := n.History(t.Context(), rig.Wallet(user), wallets.Newest, 1000)
	must(t, err)
	if len(lines) != len(wins) {
		t.Errorf("%s: the history has %d lines, want %d", when, len(lines), len(wins))
	}
}

func TestReadsShowAWinOnceAtEveryStage(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		reader := s.Node() // it neither appends nor settles
		for _, c := range []struct{ shares, wins, inHistory int }{
			{100, 1, 0}, {packet.SmallShares + 1, 1, 0}, {100, busyWins, busyWins}, {1000, busyWins, busyWins},
		} {
			user, p := fmt.Sprint(c), s.Send(c.shares)
			wins, epoch := drops(s, user, 0, c.wins), s.Advance(p)
			appendWins := func() { s.Append(p, epoch, wins...) }
			leaveJournal := func() {
				must(t, s.Journal.Delete(t.Context(), s.RowIDs()))
				must(t, reader.Reader.Refresh(t.Context()))
			}
			for _, stage := range []struct {
				name string
				move func()
			}{
				{"in the journal", appendWins},
				{"in the journal twice", appendWins},
				{"a credit, and still in the journal", func() { settleNow(t, s, p, wins...) }},
				{"a credit", leaveJournal},
				{"written, and still a credit", func() { writeWallets(t, s) }},
				{"written", func() { must(t, reader.Reader.Unwritten.Trim(t.Context())) }},
				{"written, and appended again", appendWins},
				{"written, and settled again", func() { settleNow(t, s, p, wins...) }},
				{"at rest", leaveJournal},
			} {
				stage.move()
				if s.Kind == rig.SQLite { // its one node expects no other
					must(t, reader.Reader.Fetch(t.Context()))
				}
				wantReads(t, user+" "+stage.name, reader, p, wins)
			}
			moved := s.Number(s.LedgerDB, "SELECT COUNT(*) FROM hb_history WHERE user_id = ?", user)
			if moved != int64(c.inHistory) {
				t.Errorf("%s has %d claims in hb_history, want %d", user, moved, c.inHistory)
			}
		}
		s.WantBooks(nil)
	})
}

func TestNodeReadsItsOwnWinWithoutSettlement(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, node := s.Send(3), s.Node()
		wantSlot(t, node.Grab(p, "ann"), packet.Won, 0)
		wantReads(t, "just after the grab", node, p, s.Rows(p)[0].Wins)
	})
}

func TestReadFindsAWinThatIsSettledAndWrittenMeanwhile(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		for _, query := range []string{readsJournal, "FROM hb_credits", "FROM hb_wallets"} {
			far, proxy := s.Proxied()
			p, node, win := s.Send(3), far.Node(), s.Win("held at "+query, 0)
			s.Append(p, s.Advance(p), win)
			read := proxy.Hold(query)
			var balance money.Total
			done := later(func() (err error) {
				balance, err = node.Reader.Balance(t.Context(), rig.Wallet(win.User))
				return err
			})
			read.Await()
			settleNow(t, s, p, win)
			must(t, s.Journal.Delete(t.Context(), s.RowIDs()))
			writeWallets(t, s)
			read.Release()
			must(t, <-done)
			if balance != money.Of(win.Amount) {
				t.Errorf("a read %s gave %s, want %d", win.User, balance, win.Amount)
			}
		}
	})
}

func TestBusyUsersClaimsPageInOrderOverAllStages(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, wins := s.Send(100), drops(s, "ann", 0, busyWins+3)
		for slot := range wins { // two to a microsecond, where only their slots keep them in order
			wins[slot].AtUs = wins[0].AtUs + int64(slot/2)
		}
		const late, later, last = 7, 20, 31 // they reach the wallet after newer ones
		early := slices.DeleteFunc(slices.Clone(wins), func(w packet.Win) bool {
			return w.Slot == late || w.Slot == later || w.Slot == last
		})
		settleNow(t, s, p, early...)
		writeWallets(t, s)
		settleNow(t, s, p, wins[late])
		writeWallets(t, s)
		settleNow(t, s, p, wins[later])
		s.Append(p, s.Advance(p), wins[last])

		reader := s.Reader()
		slices.Reverse(wins)
		for _, limit := range []int{1, 7, 100} {
			var got []packet.Win
			for place := wallets.Newest; len(got) <= len(wins); {
				page, err := reader.UserClaims(t.Context(), rig.Wallet("ann"), place, limit)
				must(t, err)
				if len(page) == 0 {
					break
				}
				for _, claim := range page {
					got, place = append(got, claim.Win), claim.Place()
				}
			}
			if !slices.Equal(got, wins) {
				t.Errorf("pages of %d gave %v, want %v", limit, got, wins)
			}
		}
	})
}

func TestViewOfClaimsHasWhatReadsShow(t *testing.T) {
	users := []string{
		`say "hi"`, `back\slash\`, `\u0041\n`, "o'clock", "🧧红包", "a\u2028b", "trailing ", `"],["eve",0,1,0]`, "null",
		"<&>", "007", strings.Repeat("🧧", packet.MaxUserIDBytes/4), strings.Repeat(`"`, packet.MaxUserIDBytes),
	}
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, wins := s.Send(1000), drops(s, "busy", 100, 300) // a gap, and more than one row holds
		for slot, user := range users {
			must(t, packet.CheckUserID("user_id", user))
			wins = slices.Insert(wins, slot, s.Win(user, slot))
		}
		settleNow(t, s, p, wins...)

		const query = "SELECT user_id, ticket, slot, amount, claimed_at FROM hb_claims WHERE packet_id = ? ORDER BY slot"
		inView, err := sqldb.All(s.LedgerDB.Read(t.Context()), func(w *packet.Win) []any {
			return []any{&w.User, &w.Ticket, &w.Slot, &w.Amount, &w.AtUs}
		}, query, string(p.ID))
		must(t, err)
		read, err := s.Node().Claims(t.Context(), p, "", 0, 1000)
		must(t, err)
		if !slices.Equal(inView, wins) || !slices.Equal(read, wins) {
			t.Errorf("the view has %v,\na read %v,\nwant %v", inView, read, wins)
		}
		writeWallets(t, s)
		want := balances{}
		for slot, user := range users {
			want[user] = rig.Share(slot)
		}
		s.WantBooks(want)
	})
}

func TestReadOfTheJournalThatBreaksOffSkipsNoRow(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		far, proxy := s.Proxied()
		p, writer := s.Send(3), journal.NewWriter()
		insert := func(slot int) {
			winnings := p.Winnings(drops(s, "ann", slot, 1))
			row := journal.Row{ID: writer + 1 + journal.RowID(slot), Winnings: []packet.Winnings{winnings}}
			must(t, s.JournalDB.Write(t.Context(), func(tx sqldb.Session) error { return journal.Insert(tx, row) }))
		}
		insert(0)
		follower := far.Reader().Unsettled
		insert(2) // it lies first in the table, as in the place of a deleted row
		insert(1)
		cut := proxy.CutReply(func(reply []byte) int {
			return max(0, bytes.Index(reply, fmt.Append(nil, writer+2)), bytes.Index(reply, fmt.Append(nil, writer+3)))
		}, readsJournal)
		_ = follower.FetchNew(t.Context()) // it may fail, or read again
		cut.Await()
		must(t, follower.FetchNew(t.Context()))
		if follower.Count() != 3 {
			t.Errorf("the node knows of %d wins, want 3", follower.Count())
		}
	})
}
