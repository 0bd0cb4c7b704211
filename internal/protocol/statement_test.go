package protocol

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // for machines without a zone database

	"hongbao/internal/ledger"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/testenv/rig"
)

func nodeIn(t *testing.T, s *rig.Site, zoneName string) *rig.Node {
	zone, err := time.LoadLocation(zoneName)
	must(t, err)
	return s.NodeWith(rig.Options{Zone: zone, Now: func() time.Time { return s.Now().UTC() }}).Settling()
}

func skipTo(t *testing.T, s *rig.Site, moment string) {
	at, err := time.Parse(time.RFC3339, moment)
	must(t, err)
	s.Skip(at.Sub(s.Now()))
}

// wantStatement checks a day's totals, and that its lines add up to them. It returns the lines.
func wantStatement(t *testing.T, node *rig.Node, date string, funded, claimed, refunded int64, final bool) [][]string {
	t.Helper()
	filter, err := node.StatementOf(date, "", "")
	must(t, err)
	got, gotFinal, _, err := node.Statement(t.Context(), filter)
	must(t, err)
	if got.Funded != money.Of(funded) || got.Claimed != money.Of(claimed) || got.Refunded != money.Of(refunded) ||
		got.Outstanding != money.Of(funded-claimed-refunded) || gotFinal != final {
		t.Errorf("%s: got %+v and final %t, want %d, %d, %d and %t", date, got, gotFinal, funded, claimed, refunded, final)
	}

	stream, _, err := node.StreamStatement(t.Context(), filter)
	must(t, err)
	defer stream.Close()
	lines, err := csv.NewReader(stream).ReadAll()
	must(t, err)
	sums := map[string]int64{}
	for _, line := range lines[1:] {
		amount, err := strconv.ParseInt(line[5], 10, 64)
		must(t, err)
		sums[line[1]] += amount
	}
	if sums["send"] != funded || sums["claim"] != claimed || sums["refund"] != refunded {
		t.Errorf("%s: the lines add up to %v, want %d, %d and %d", date, sums, funded, claimed, refunded)
	}
	return lines[1:]
}

func TestDaysAndYearsBeginInTheConfiguredZone(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		node := nodeIn(t, s, "Asia/Shanghai")
		skipTo(t, s, "2099-12-30T15:58:00Z")
		must(t, settleWins(t, s, s.Send(1), s.Win("ann", 0)))
		skipTo(t, s, "2099-12-30T16:00:00Z") // midnight in Shanghai
		must(t, settleWins(t, s, s.Send(2), s.Win("ann", 0), s.Win("bob", 1)))
		wantStatement(t, node, "2099-12-31", 201, 201, 0, false)
		skipTo(t, s, "2099-12-31T15:58:00Z")
		eve := s.Send(3)
		must(t, settleWins(t, s, eve, s.Win("bob", 0)))
		skipTo(t, s, "2099-12-31T16:00:00Z")
		must(t, settleWins(t, s, eve, s.Win("ann", 1)))
		must(t, settleWins(t, s, s.Send(4), s.Win("ann", 3)))
		s.Skip(time.Minute)
		wantStatement(t, node, "2099-12-31", 201+303, 201+201, 0, false)
		refund(t, s, eve)

		wantStatement(t, node, "2099-12-29", 0, 0, 0, true)
		wantStatement(t, node, "2099-12-30", 100, 100, 0, true)
		lines := wantStatement(t, node, "2099-12-31", 201+303, 201+201, 102, true)
		wantStatement(t, node, "2100-01-01", 406, 103, 0, false)
		if first, last := lines[0], lines[len(lines)-1]; !strings.HasPrefix(first[0], "2099-12-31 00:00:") || !strings.HasPrefix(last[0], "2100-01-01 00:0") {
			t.Errorf("the lines run from %q to %q", first, last)
		}

		report, err := s.Ledger.Audit(t.Context())
		must(t, err)
		want := ledger.Totals{Funded: money.Of(100 + 504 + 406), Claimed: money.Of(100 + 402 + 103), Refunded: money.Of(102), Outstanding: money.Of(303)}
		if got := *report.Currencies[money.DefaultCurrency].ByFunding[packet.FromWallet]; got != want || report.FindingCount > 0 {
			t.Errorf("the audit has %+v and found %q, but the statements add up to %+v", got, report.Findings, want)
		}

		for _, year := range []struct {
			user string
			year int
			want [6]int64 // sent, their amount, refunded, received, their amount, luckiest
		}{
			{rig.Sender, 2099, [6]int64{3, 604, 102}}, {rig.Sender, 2100, [6]int64{1, 406}},
			{"ann", 2099, [6]int64{3: 2, 200, 0}}, {"ann", 2100, [6]int64{3: 2, 204, 0}},
			{"bob", 2099, [6]int64{3: 2, 201, 1}}, {"bob", 2100, [6]int64{}},
		} {
			sum, _, err := node.Summary(t.Context(), rig.Wallet(year.user), year.year)
			must(t, err)
			sent, won := sum.Sent, sum.Received
			got := [6]int64{
				sent.Packets, sent.Funded.Low, sent.Refunded.Low, won.Count, won.Amount.Low, won.LuckiestCount,
			}
			if got != year.want {
				t.Errorf("%s in %d: got %v, want %v", year.user, year.year, got, year.want)
			}
		}
	})
}

func TestDayOnWhichSummerTimeEndsHas25Hours(t *testing.T) {
	t.Parallel()
	node := nodeIn(t, rig.New(t, rig.SQLite), "Europe/Berlin")
	for _, date := range []string{"2027-10-31", "2027/10/31", "20271031", "2027年10月31日"} {
		filter, err := node.StatementOf(date, "", "")
		if got := filter.From.UTC().Format(time.DateTime); err != nil || got != "2027-10-30 22:00:00" || filter.To.Sub(filter.From) != 25*time.Hour {
			t.Errorf("%s runs from %s to %s (%v)", date, filter.From, filter.To, err)
		}
	}
}

func TestStatementListsALargePacketAndManySmallOnesWhole(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		const largeClaims, smallPackets = 5001, 201 // one past a page of each
		node := nodeIn(t, s, "UTC")
		skipTo(t, s, "2099-06-01T12:00:00Z")
		large := s.Send(largeClaims + 1)
		must(t, settleWins(t, s, large, manyWins(s, largeClaims+1)[1:]...))
		refund(t, s, large)
		wins := map[packet.No][]packet.Win{}
		for range smallPackets {
			wins[s.Send(2).No] = []packet.Win{s.Win("ann", 1)}
		}
		_, err := s.Ledger.Settle(t.Context(), wins)
		must(t, err)

		lines := wantStatement(t, node, "2099-06-01", large.Amount+201*smallPackets, large.Amount-100+101*smallPackets, 100, false)
		if want := largeClaims + 2 + 2*smallPackets; len(lines) != want {
			t.Errorf("got %d lines, want %d", len(lines), want)
		}
	})
}

func TestStatementThatBreaksOffEndsInAnError(t *testing.T) {
	t.Parallel()
	s := rig.New(t, rig.SQLite)
	node := s.Node().Settling()
	s.Send(1)
	stream, _, err := node.StreamStatement(t.Context(), ledger.Filter{Currency: money.DefaultCurrency})
	must(t, err)
	defer stream.Close()
	must(t, s.LedgerDB.Close())
	if text, err := io.ReadAll(stream); err == nil {
		t.Errorf("%q passes for a whole statement", text)
	}
}
