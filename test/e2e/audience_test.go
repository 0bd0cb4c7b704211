package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"hongbao/client"
)

func guess(id, user, passphrase string) client.GrabRequest {
	return client.GrabRequest{PacketID: id, UserID: user, Passphrase: passphrase}
}

func TestPassphraseIgnoresSpacesAndWidthAndIsNeverShown(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		s.deposit("ann", 100)
		sent := s.raw(sendRoute, `{"sender_id":"ann","amount":100,"count":9,"campaign":"c","passphrase":" 恭喜发财！Ｌucky 8"}`)
		list, err := s.api.Packets(t.Context(), client.Filter{}, client.Page{})
		s.must(err)
		id := list.Items[0].ID
		s.Restart()
		s.wantBatch([]client.GrabRequest{
			guess(id, "a", "恭喜发财!Lucky 8"), guess(id, "b", "\u3000恭喜发财！Ｌｕｃｋｙ\u3000８\n"),
			guess(id, "c", ""), guess(id, "c", "恭喜发财"), guess(id, "c", "恭喜发财!Lucky8"),
		}, client.Won, client.Won, client.WrongPassphrase, client.WrongPassphrase, client.WrongPassphrase)

		for _, answer := range []rawAnswer{sent, s.raw("GET /v1/packets/"+id+"?user_id=a", ""), s.raw("GET /v1/packets", ""), s.raw("GET /v1/campaigns/c", "")} {
			if strings.Contains(answer.body+s.Output(), "ucky") || !strings.Contains(answer.body, `"has_passphrase":true`) {
				t.Errorf("got %s", answer.body)
			}
		}
		blank := s.raw(sendRoute, `{"sender_id":"ann","amount":1,"count":1,"passphrase":"\u3000 "}`)
		s.wantProblem(blank, http.StatusUnprocessableEntity, client.CodeInvalidRequest, "passphrase")
	})
}

func TestUserHasTenWrongGuessesAtAPacket(t *testing.T) {
	onOneStack(t, func(t *testing.T, s *server) {
		order := client.SendRequest{SenderID: "ann", Amount: 100, Count: 5, Passphrase: "right"}
		id, other := s.send(order).ID, s.send(order).ID
		s.wantBatch(append(slices.Repeat([]client.GrabRequest{guess(id, "bo", "wrong")}, 11), guess(id, "bo", "right")),
			append(slices.Repeat([]string{client.WrongPassphrase}, 10), client.RateLimited, client.RateLimited)...)
		_, err := s.as(s.token("bo")).api.Grab(t.Context(), guess(id, "", "right"))
		wantRefusal(t, err, http.StatusTooManyRequests, client.CodeRateLimited)
		s.wantBatch([]client.GrabRequest{guess(id, "cy", "right"), guess(other, "bo", "right")}, client.Won, client.Won)
	})
}

func TestServerOnlyRefusesTokens(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 5, ServerOnly: true}).ID
		rain := s.rain(client.RainRequest{Count: 10, ServerOnly: true})
		s.Restart()
		phone := s.as(s.token("bo"))
		phone.wantGrab(id, "", client.NotAllowed)
		phone.wantCatch(rain, "", latestDrop(rain), client.NotAllowed)
		both := append(catches(rain, []string{"bo"}, latestDrop(rain)), guess(id, "bo", ""))
		phone.wantBatch(both, client.NotAllowed, client.NotAllowed)
		_, err := phone.api.Packet(t.Context(), id, "")
		wantRefusal(t, err, http.StatusForbidden, client.CodeForbidden)
		s.wantBatch(both, client.Won, client.Won)
	})
}

func TestDeniedUserWinsByNoRoute(t *testing.T) {
	onOneStack(t, func(_ *testing.T, s *server) {
		id, rain := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 5}).ID, s.rain(client.RainRequest{Count: 10})
		s.set(client.Settings{DenyUsers: []string{"bo"}, AllowUsers: []string{"bo"}})
		for _, caller := range []*server{s, s.as(s.token("bo"))} {
			caller.wantGrab(id, "bo", client.NotAllowed)
			caller.wantCatch(rain, "bo", latestDrop(rain), client.NotAllowed)
			caller.wantBatch(append(catches(rain, []string{"bo"}, latestDrop(rain)), guess(id, "bo", "")), client.NotAllowed, client.NotAllowed)
		}
		s.wantBalance("bo", 0)
		s.wantGrab(id, "Bo", client.Won)
		s.set(client.Settings{DenyUsers: []string{}})
		s.wantGrab(id, "bo", client.Won)
	})
}

func TestDeniedUserSpendsByNoRoute(t *testing.T) {
	onOneStack(t, func(_ *testing.T, s *server) {
		s.deposit("bo", 100)
		spendings := []struct{ route, body string }{
			{"POST /v1/wallets/bo/withdrawals", `{"amount":1}`},
			{sendRoute, `{"sender_id":"bo","amount":2,"count":1,"recipients":["bo2"]}`},
			{sendRoute, `{"sender_id":"bo","amount":3,"count":1,"funding":"external"}`},
			{"POST /v1/rains", `{"sender_id":"bo","amount":4,"count":1,"duration":600,"drops":1,"win_chance":1}`},
		}
		for _, spending := range spendings {
			s.wantStatus(s.raw(spending.route, spending.body, keyHeader, spending.body), http.StatusCreated)
		}

		s.set(client.Settings{DenyUsers: []string{"bo"}})

		for _, spending := range spendings {
			s.wantProblem(s.raw(spending.route, spending.body), http.StatusForbidden, client.CodeForbidden, "deny list")
			repeat := s.raw(spending.route, spending.body, keyHeader, spending.body)
			s.wantStatus(repeat, http.StatusCreated)
		}
		s.deposit("bo", 5)
		s.wantEntries("bo", "deposit 5", "send -4", "send -2", "withdrawal -1", "deposit 100")
	})
}
