package protocol

import (
	"slices"
	"testing"
	"time"

	"hongbao/internal/ledger"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/testenv/rig"
	"hongbao/internal/wallets"
)

// sendMany posts externally funded packets of one share, in the given state.
func sendMany(t *testing.T, s *rig.Site, count int, sender, campaign string, state packet.State) (sent []packet.Status) {
	order := packet.DefaultOrder()
	order.SenderID, order.Campaign, order.Currency, order.Amount, order.Count, order.External = sender, campaign, money.DefaultCurrency, 1, 1, true
	var moves []*ledger.Move
	for range count {
		if s.Skip(time.Millisecond); state == packet.Scheduled {
			order.OpensAt = s.Now().Add(time.Hour)
		}
		p, err := order.Packet(packet.NewNo(s.Now()))
		must(t, err)
		entry := ledger.Entry{Wallet: rig.Wallet(sender), No: p.No, Type: ledger.Send, PacketNo: p.No}
		moves = append(moves, &ledger.Move{Entry: entry, Packet: p, Shares: ledger.PackShares([]int64{1})})
		sent = append(sent, packet.Status{Packet: p, Progress: packet.Progress{State: state}})
	}
	s.Post(moves...)
	if state == packet.Expired {
		_, err := s.Ledger.Refund(t.Context(), packet.Nos(sent))
		must(t, err)
	}
	return sent
}

func listAll(t *testing.T, s *rig.Site, f ledger.Filter) (nos []packet.No) {
	must(t, s.Ledger.EachPage(t.Context(), f, 300, func(page []packet.Status) error {
		nos = append(nos, packet.Nos(page)...)
		return nil
	}))
	return nos
}

func TestListsAgreeWhicheverFilterIsTheNarrowest(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		var all []packet.Status
		for range 2 { // over a thousand of the shop's, of the campaign's and of the expired; few of the rest
			all = slices.Concat(all, sendMany(t, s, 510, "shop", "spring", packet.Expired), sendMany(t, s, 2, "shop", "", packet.Open),
				sendMany(t, s, 2, "ann", "spring", packet.Open), sendMany(t, s, 2, "ann", "autumn", packet.Expired))
		}
		for i, f := range []ledger.Filter{
			{SenderID: "shop", State: packet.Open}, {SenderID: "ann", State: packet.Expired}, {SenderID: "shop", State: packet.Expired},
			{SenderID: "ann", Campaign: "spring"}, {SenderID: "shop", Campaign: "autumn"}, {SenderID: "shop", Campaign: "spring", State: packet.Open},
			{Campaign: "spring", State: packet.Open}, {Kind: packet.RainKind, State: packet.Expired}, {Kind: packet.RainKind, SenderID: "ann"},
			{From: all[100].CreatedAt(), To: all[900].CreatedAt()}, {From: all[100].CreatedAt(), To: all[900].CreatedAt(), Campaign: "spring"},
		} {
			f.OldestFirst = i%2 == 1
			want := packet.Nos(slices.DeleteFunc(slices.Clone(all), func(p packet.Status) bool {
				return f.Kind != "" && f.Kind != p.Kind() || f.SenderID != "" && f.SenderID != p.SenderID ||
					f.Campaign != "" && f.Campaign != p.Campaign || f.State != "" && f.State != p.State ||
					!f.From.IsZero() && (p.CreatedAt().Before(f.From) || !p.CreatedAt().Before(f.To))
			}))
			if !f.OldestFirst {
				slices.Reverse(want)
			}
			if got := listAll(t, s, f); !slices.Equal(got, want) {
				t.Errorf("%+v lists %d packets, want %d, or in another order", f, len(got), len(want))
			}
		}
	})
}

func TestScheduledPacketsAreListedWhetherNoneFewOrMany(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		want := map[packet.State][]packet.No{}
		for _, count := range []int{0, 3, 994, 10} {
			for state, count := range map[packet.State]int{packet.Scheduled: count, packet.Open: 2} {
				if count > 0 {
					want[state] = append(want[state], packet.Nos(sendMany(t, s, count, "shop", "", state))...)
				}
			}
			cancelled := packet.Nos(sendMany(t, s, 1, "ann", "", packet.Scheduled))
			must(t, s.Ledger.MarkCancelled(t.Context(), cancelled))
			_, err := s.Ledger.Refund(t.Context(), cancelled)
			must(t, err)
			for _, state := range []packet.State{packet.Scheduled, packet.Open} {
				if got := listAll(t, s, ledger.Filter{State: state, OldestFirst: true}); !slices.Equal(got, want[state]) {
					t.Errorf("%d packets are listed as %s, want %d, or in another order", len(got), state, len(want[state]))
				}
			}
		}
		s.Skip(2 * time.Hour)
		if got := listAll(t, s, ledger.Filter{State: packet.Scheduled}); len(got) > 0 {
			t.Errorf("%d packets are still scheduled after their time", len(got))
		}
	})
}

// longestLead is the first whole number of days ahead at which a packet may not open.
func longestLead(s *rig.Site) (lead time.Duration) {
	order := packet.DefaultOrder()
	for ; ; lead += 24 * time.Hour {
		order.OpensAt = s.Now().Add(lead)
		if _, err := order.Packet(packet.NewNo(s.Now())); err != nil {
			return lead
		}
	}
}

func TestClaimWonAsLongAfterItsSendAsCanBeIsListedFirstAndSummed(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		old := s.Send(2)
		s.Skip(longestLead(s) + packet.MaxLifeSeconds*time.Second)
		from := s.Now()
		must(t, settleWins(t, s, s.Send(1), s.Win("ann", 0)))
		s.Skip(time.Second)
		must(t, settleWins(t, s, old, s.Win("ann", 1)))

		newest, err := s.Reader().UserClaims(t.Context(), rig.Wallet("ann"), wallets.Newest, 1)
		if must(t, err); len(newest) != 1 || newest[0].Packet.No != old.No {
			t.Errorf("the newest claim is %+v, want the one on packet %d", newest, old.No)
		}
		received, err := s.Reader().Received(t.Context(), rig.Wallet("ann"), from, from.Add(time.Hour))
		if must(t, err); received.Amount != money.Of(rig.Share(0)+rig.Share(1)) {
			t.Errorf("the summary has %s, want both claims", received.Amount)
		}
	})
}

func TestSinceFindsAnEventThatOvertookManyEarlierOnes(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		reader := &poller{t: t, node: s.Node().Settling(), since: s.Now()}
		s.Skip(time.Minute)
		s.Send(2)
		s.Skip(-time.Minute / 2) // as if these had been written first, and committed later
		const overtaken = 120
		for range overtaken {
			s.Send(1)
		}
		if lines := reader.poll(1000); len(lines) != 1+overtaken || lines[0] != "packet.created 201" {
			t.Errorf("got %d events, want %d from the packet of 201 on", len(lines), 1+overtaken)
		}
	})
}
