package httpapi

import (
	"testing"

	"github.com/go-json-experiment/json"

	"hongbao/internal/packet"
)

func TestPageOfClaimsIsWhatItsTypesDocument(t *testing.T) {
	claims := []packet.Win{
		{Claimant: packet.Claimant{User: `"张三"\<🧧>`, Ticket: 3}, Slot: 4, Amount: 88, AtUs: 1_800_000_000_120_456},
		{Claimant: packet.Claimant{User: "bo"}, Slot: 9, Amount: 1, AtUs: 1_800_000_001_000_000},
	}
	for _, p := range []*packet.Packet{{ID: packet.NewID(1)}, {ID: packet.NewID(2), Rain: packet.Rain{Drops: 5}}} {
		for _, page := range []struct{ found, limit int }{{0, 1}, {2, 1}, {2, 2}} {
			want, err := json.Marshal(newPage(claims[:page.found], page.limit, false,
				func(win packet.Win) Claim { return viewClaim(p, win) },
				func(win packet.Win) any { return int32(win.Slot + 1) }))
			if got := appendClaimsPage(nil, p, claims[:page.found], page.limit); err != nil || string(got) != string(want) {
				t.Errorf("got  %s\nwant %s (%v)", got, want, err)
			}
		}
	}
}
