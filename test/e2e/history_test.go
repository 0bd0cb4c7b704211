package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"hongbao/client"
	"hongbao/test/harness"
)

func (s *server) decode(answer rawAnswer, into any) {
	s.t.Helper()
	s.wantStatus(answer, http.StatusOK)
	s.must(json.Unmarshal([]byte(answer.body), into))
}

func TestLookupShowsEachBubbleAsItsUserSeesIt(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		orders := map[string]client.SendRequest{
			"open": {Count: 2}, "won": {Count: 2}, "gone": {Count: 1}, "cancelled": {Count: 2},
			"later": {Count: 2, OpensAt: time.Now().Add(time.Hour)}, "private": {Count: 2, Recipients: []string{"cy"}},
		}
		ids := map[string]string{"unknown": strings.Repeat("0", 32), "malformed": "红包"}
		for name, order := range orders {
			order.SenderID, order.Amount, order.Message = "ann", 100, name
			ids[name] = s.sendExternal(order).ID
		}
		win := s.wantGrab(ids["won"], "bo", client.Won)
		s.wantGrab(ids["gone"], "cy", client.Won)
		s.cancel(ids["cancelled"])
		var asked []string
		for name := range strings.FieldsSeq("won unknown private open gone malformed later cancelled won") {
			asked = append(asked, ids[name])
		}

		wantBubbles := func(reader *server, user, want string) {
			t.Helper()
			var list client.List[client.Packet]
			s.readList(func() (settling bool, err error) {
				list, err = reader.api.Lookup(t.Context(), asked, user)
				return list.Settling, err
			})
			var got []string
			for _, p := range list.Items {
				if p.CanGrab {
					p.Message += "+can_grab"
				}
				if mine := p.MyClaim; mine != nil {
					p.Message += fmt.Sprint("+mine:", mine.ClaimID == win.ClaimID && mine.Amount == win.Amount)
				}
				got = append(got, p.Message)
			}
			if strings.Join(got, " ") != want {
				t.Errorf("as %q: got %q, want %s", user, got, want)
			}
		}
		wantBubbles(s, "", "won private open gone later cancelled won")
		wantBubbles(s, "bo", "won+mine:true private open+can_grab gone later cancelled won+mine:true")
		wantBubbles(s.as(s.token("bo")), "", "won+mine:true open+can_grab gone later cancelled won+mine:true")
		s.wantInvalid("POST /v1/packets/lookup", `{}`, "ids")
		s.wantInvalid("POST /v1/packets/lookup", `{"ids":[`+strings.Repeat(`"a",`, 200)+`"a"]}`, "ids")
	})
}

func TestUserClaimsComeNewestFirstAndAddUpToTheSummary(t *testing.T) {
	on(t, harness.Stacks, func(t *testing.T, s *server) {
		var won []string
		for _, order := range []client.SendRequest{
			{Amount: 11, Count: 1}, {Amount: 40, Count: 2, Split: "equal"}, {Amount: 5, Count: 1, Currency: "PTS"},
			{Amount: 7, Count: 1, Split: "equal", Funding: client.FundingExternal},
		} {
			order.SenderID, order.Message = "ann", "恭喜"
			id := s.send(order).ID
			won = append(won, s.wantGrab(id, "bo", client.Won).ClaimID)
			s.cancel(id)
		}
		// These share one batch, so that a page may end within one microsecond.
		rain := s.rain(client.RainRequest{Count: 100, Split: "equal", MaxWinsPerUser: 3, Message: "恭喜"})
		drop := latestDrop(rain)
		for _, result := range s.wantBatch(catches(rain, []string{"bo"}, drop-2, drop-1, drop), client.Won, client.Won, client.Won) {
			won = append(won, result.ClaimID)
		}
		slices.Reverse(won)

		bo := s.as(s.token("bo"))
		for currency, want := range map[string][]string{"": won, "PTS": won[4:5]} {
			for _, size := range []int{1, 2, 100} {
				var got []string
				for _, claim := range allPages(s, size, func(page client.Page) (client.List[client.UserClaim], error) {
					return bo.api.UserClaims(t.Context(), "bo", currency, page)
				}) {
					if got = append(got, claim.ClaimID); claim.Message != "恭喜" || !strings.HasPrefix(claim.ClaimID, claim.PacketID) {
						t.Errorf("got %+v", claim)
					}
				}
				if !slices.Equal(got, want) {
					t.Errorf("currency %q in pages of %d: got %q, want %q", currency, size, got, want)
				}
			}
		}
		s.wantSummary("bo", "", "sent 0 for 0, refunded 0, received 6 for 338, luckiest 0")
		s.wantSummary("bo", "PTS", "sent 0 for 0, refunded 0, received 1 for 5, luckiest 0")
		s.wantSummary("ann", "", "sent 3 for 58, refunded 20, received 0 for 0, luckiest 0")
	}, awayFromMidnight()...)
}

func (s *server) wantSummary(user, currency, want string) {
	s.t.Helper()
	y, err := s.api.Summary(s.t.Context(), user, currency, 0)
	s.must(err)
	if got := fmt.Sprintf("sent %d for %s, refunded %s, received %d for %s, luckiest %d",
		y.SentCount, y.SentAmount, y.RefundedAmount, y.ReceivedCount, y.ReceivedAmount, y.LuckiestCount); got != want {
		s.t.Errorf("%s: got %q, want %q", user, got, want)
	}
}
