package protocol

import (
	"math"
	"slices"
	"testing"
	"time"

	"hongbao/internal/ledger"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
	"hongbao/internal/testenv/rig"
	"hongbao/internal/wallets"
)

func TestHistoryPagesShowEachEntryAndClaimOnce(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		older, newer := s.Send(5), s.Send(5)
		moment := newer.CreatedAt()
		deposit := func(wallet ledger.Wallet, no packet.No, amount int64) *ledger.Move {
			return &ledger.Move{Entry: ledger.Entry{Wallet: wallet, No: no, Type: ledger.Deposit, Amount: amount}}
		}
		claim := func(user string, ticket, slot int, after time.Duration) packet.Win {
			win := s.Win(user, slot)
			win.Ticket, win.AtUs = ticket, moment.Add(after).UnixMicro()
			return win
		}
		// Most lines share one microsecond, where only numbers and slots keep them in order.
		ann, next := rig.Wallet("ann"), packet.FirstNo(moment.Add(time.Microsecond))
		s.Post(deposit(ann, packet.FirstNo(moment)-1, 1), deposit(ann, newer.No, 2), deposit(ann, next, 3), deposit(ann, next+1, 4),
			deposit(rig.Wallet("Ann"), next, 9), deposit(ledger.Wallet{UserID: "ann", Currency: "PTS"}, next, 9))
		_, err := s.Ledger.Settle(t.Context(), map[packet.No][]packet.Win{
			older.No: {claim("ann", 0, 0, 0), claim("ann", 1, 4, time.Microsecond), claim("bob", 0, 1, 0)},
			newer.No: {claim("ann", 0, 1, 0), claim("ann", 1, 2, 0), claim("ann", 2, 3, time.Second)},
		})
		must(t, err)

		reader := s.Reader()
		want := []int64{rig.Share(3), 4, 3, rig.Share(4), rig.Share(2), rig.Share(1), 2, rig.Share(0), 1}
		for _, limit := range []int{1, 2, 3, 100} {
			var got []int64
			for place := wallets.Newest; len(got) <= len(want); {
				lines, err := reader.History(t.Context(), ann, place, limit)
				if must(t, err); len(lines) == 0 {
					break
				}
				for _, line := range lines {
					got, place = append(got, line.Amount), line.Place
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("pages of %d gave %v, want %v", limit, got, want)
			}
		}
	})
}

func TestWinIsPaidIntoABalancePastAnInt64(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, rich := s.Send(2), money.Of(math.MaxInt64)
		must(t, s.LedgerDB.Write(t.Context(), func(tx sqldb.Session) error {
			return wallets.Add(tx, []wallets.Change{{Wallet: rig.Wallet("ann"), Amount: rich}})
		}))
		settleNow(t, s, p, s.Win("ann", 0))
		for _, stage := range []string{"a credit", "written"} {
			got, err := s.Reader().Balance(t.Context(), rig.Wallet("ann"))
			must(t, err)
			if want := rich.Add(rig.Share(0)); got != want {
				t.Errorf("with the win %s, the balance is %s, want %s", stage, got, want)
			}
			writeWallets(t, s)
		}
	})
}
