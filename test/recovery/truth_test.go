package recovery

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hongbao/client"
	"hongbao/internal/testenv"
)

// all reads every page of a list.
func all[Item any](s *site, read func(client.Page) (client.List[Item], error)) (items []Item) {
	s.t.Helper()
	page := client.Page{Limit: 1000}
	testenv.Eventually(s.t, "a list is read to its end", func() bool {
		list, err := read(page)
		testenv.Require(s.t, err)
		if list.Settling {
			s.t.Fatal("a list says that it may lack recent wins")
		}
		items = append(items, list.Items...)
		page.Cursor = list.NextCursor
		return page.Cursor == ""
	})
	return items
}

func (s *site) packetsAndRains() []client.Packet {
	s.t.Helper()
	packets := all(s, func(page client.Page) (client.List[client.Packet], error) {
		return s.api.Packets(s.t.Context(), client.Filter{}, page)
	})
	rains := all(s, func(page client.Page) (client.List[client.Packet], error) {
		return s.api.Rains(s.t.Context(), client.Filter{}, page)
	})
	return append(packets, rains...)
}

func (s *site) claims(packet client.Packet) []client.Claim {
	s.t.Helper()
	read := s.api.Claims
	if packet.Kind == client.KindRain {
		read = s.api.RainClaims
	}
	return all(s, func(page client.Page) (client.List[client.Claim], error) {
		return read(s.t.Context(), packet.ID, page)
	})
}

// books describes every packet and wallet, to show that a command changed nothing.
func (s *site) books() string {
	s.t.Helper()
	var text strings.Builder
	for _, p := range s.packetsAndRains() {
		fmt.Fprintln(&text, p.ID, p.State, p.ClaimedCount, p.ClaimedAmount, p.RefundedAmount)
	}
	for _, user := range slices.Sorted(maps.Keys(s.balances())) {
		fmt.Fprintln(&text, user, s.balance(user))
	}
	return text.String()
}

// wantTruth holds the books against all that the witness was ever told. No grab may be under way.
func (s *site) wantTruth() {
	s.t.Helper()
	s.deliver()
	booked, unpaid := map[string]win{}, s.unpaid()
	packets := s.packetsAndRains()
	want(s.t, "packets in the books", len(packets), len(unpaid))
	for _, p := range packets {
		want(s.t, "what packet "+p.ID+" holds", p.Amount-p.ClaimedAmount-p.RefundedAmount, unpaid[p.ID])
		claims := s.claims(p)
		want(s.t, "claims of "+p.ID, len(claims), p.ClaimedCount)
		for _, claim := range claims {
			booked[claim.ClaimID] = win{p.ID, claim.UserID, claim.Amount}
		}
	}
	for claimID, answered := range s.wins {
		want(s.t, "claim "+claimID+" in the books", booked[claimID], answered)
	}
	events := s.actedOn()
	for claimID, claim := range booked {
		paid := events[claimID].Data
		want(s.t, "the payment of "+claimID, win{paid.PacketID, paid.UserID, paid.Amount}, claim)
	}
	for user, balance := range s.balances() {
		want(s.t, user+"'s balance", s.balance(user), balance)
	}
	s.storage.CheckBooks(s.t)
}
