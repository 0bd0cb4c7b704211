package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"hongbao/client"
)

const (
	depositRoute = "POST /v1/wallets/ann/deposits"
	sendRoute    = "POST /v1/packets"
	batchRoute   = "POST /v1/grabs"
	tokenRoute   = "POST /v1/tokens"
)

// withOpenPacket runs a test of refused requests, and checks that they moved no money.
func withOpenPacket(t *testing.T, test func(s *server, packetID string)) {
	t.Helper()
	onOneStack(t, func(t *testing.T, s *server) {
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 5}).ID
		s.deposit("ann", 1000)

		test(s, id)

		s.wantEntries("ann", "deposit 1000", "send -100", "deposit 100")
		if got := s.packet(id); got.ClaimedCount != 0 || got.State != client.StateOpen {
			t.Errorf("got %+v", got)
		}
	})
}

func (s *server) wantInvalid(route, body, field string) {
	s.t.Helper()
	s.run(fmt.Sprintf("%.50s %.90s", route, body), func(_ *testing.T, s *server) {
		s.wantProblem(s.raw(route, body), http.StatusUnprocessableEntity, client.CodeInvalidRequest, field)
	})
}

func TestAmountIsNeverRoundedOrCoerced(t *testing.T) {
	withOpenPacket(t, func(s *server, _ string) {
		for _, amount := range []string{"0", "-5", "1.5", "100.000000000000001", `"100"`, "true", "null", "[1]", "9007199254740992", "18446744073709551617", "1e400"} {
			s.wantInvalid(depositRoute, `{"amount":`+amount+`}`, "amount")
			s.wantInvalid("POST /v1/wallets/ann/withdrawals", `{"amount":`+amount+`}`, "amount")
			s.wantInvalid(sendRoute, `{"sender_id":"ann","count":1,"amount":`+amount+`}`, "amount")
		}
	})
}

func TestInvalidPacketIsRefusedNamingTheField(t *testing.T) {
	tooMany, _ := json.Marshal(users(10_001))
	tests := map[string][]string{
		"sender_id":  {"", "7", "null"},
		"amount":     {"", "9"},
		"count":      {"", "0", "-1", "2.5", "10000001"},
		"split":      {`"fair"`, "1"},
		"min_amount": {"0", "-1", "11"},
		"max_amount": {"0", "-1", "9", "9007199254740992"},
		"currency":   {`"USD"`, "156"},
		"message":    {`"` + strings.Repeat("福", 201) + `"`, `"a\u0000b"`, "8"},
		"opens_at":   {`"tomorrow"`, `"2027-02-06 20:00:00"`, "1800000000", `"2001-01-01T00:00:00Z"`},
		"expires_in": {"0", "-1", "2592001", "0.5"},
		"recipients": {`"bo"`, "[7]", `[""]`, "[]", string(tooMany)},
		"expires":    {"60"},
	}
	withOpenPacket(t, func(s *server, _ string) {
		for field, values := range tests {
			for _, value := range values {
				order := map[string]json.RawMessage{"sender_id": []byte(`"ann"`), "amount": []byte("100"), "count": []byte("10")}
				if order[field] = []byte(value); value == "" {
					delete(order, field)
				}
				body, err := json.Marshal(order)
				s.must(err)
				s.wantInvalid(sendRoute, string(body), field)
			}
		}
	})
}

func TestInvalidRequestIsRefusedNamingTheField(t *testing.T) {
	withOpenPacket(t, func(s *server, id string) {
		grabRoute := "POST /v1/packets/" + id + "/grab"
		grab := `{"packet_id":"` + id + `","user_id":"bo"}`
		tests := []struct{ route, body, field string }{
			{depositRoute, `{}`, "amount"},
			{depositRoute, `{"amount":5,"curency":"PTS"}`, "curency"},
			{depositRoute, `{"amount":5,"currency":"USD"}`, "currency"},
			{depositRoute, `{"amount":5,"reference":"a\u0000b"}`, "reference"},
			{depositRoute, `{"amount":5,"reference":"` + strings.Repeat("x", 5000) + `"}`, "reference"},
			{grabRoute, `{}`, "user_id"},
			{grabRoute, `{"user_id":15947634569000323}`, "user_id"},
			{grabRoute, `{"user_id":"bo","amount":100}`, "amount"},
			{batchRoute, `{}`, "grabs"},
			{batchRoute, `{"grabs":[` + strings.Repeat(grab+",", 1000) + grab + `]}`, "grabs"},
			{batchRoute, `{"grabs":[` + grab + `,{"packet_id":"` + id + `"}]}`, "user_id"},
			{batchRoute, `{"grabs":[` + grab + `,{"user_id":"cy"}]}`, "packet_id"},
			{tokenRoute, `{"expires_in":60}`, "user_id"},
			{tokenRoute, `{"user_id":"bo","expires_in":-1}`, "expires_in"},
			{"GET /v1/wallets/ann?currency=USD", "", "currency"},
		}
		for _, test := range tests {
			s.wantInvalid(test.route, test.body, test.field)
		}
		for _, list := range []string{"GET /v1/wallets/ann/entries?", "GET /v1/packets/" + id + "/claims?"} {
			for _, query := range []string{"limit=0", "limit=-1", "limit=1001", "limit=ten", "cursor=%21%21"} {
				field, _, _ := strings.Cut(query, "=")
				s.wantInvalid(list+query, "", field)
			}
		}
	})
}

func TestInvalidUserIDIsRefusedEverywhere(t *testing.T) {
	withOpenPacket(t, func(s *server, id string) {
		for _, user := range []string{".", "..", "a\x00b", "a\nb", "a\x7f", "a\u0085", strings.Repeat("x", 129), strings.Repeat("红", 43)} {
			quoted, _ := json.Marshal(user)
			s.wantInvalid("POST /v1/packets/"+id+"/grab", fmt.Sprintf(`{"user_id":%s}`, quoted), "user_id")
			s.wantInvalid(batchRoute, fmt.Sprintf(`{"grabs":[{"packet_id":%q,"user_id":%s}]}`, id, quoted), "user_id")
			s.wantInvalid(sendRoute, fmt.Sprintf(`{"sender_id":%s,"amount":1,"count":1}`, quoted), "sender_id")
			s.wantInvalid(tokenRoute, fmt.Sprintf(`{"user_id":%s}`, quoted), "user_id")
			if user != "." && user != ".." { // in a path these lead to another route
				s.wantInvalid("POST /v1/wallets/"+url.PathEscape(user)+"/deposits", `{"amount":1}`, "user_id")
			}
		}
		s.wantInvalid("POST /v1/wallets/%FF/deposits", `{"amount":1}`, "user_id")
	})
}

func TestUnparsableBodyIsRefused(t *testing.T) {
	withOpenPacket(t, func(s *server, id string) {
		for route, fields := range map[string]string{
			depositRoute:                       `"amount":5,"reference":`,
			sendRoute:                          `"amount":5,"count":1,"sender_id":`,
			"POST /v1/packets/" + id + "/grab": `"user_id":`,
		} {
			for _, body := range []string{
				`amount=5`,
				`{` + fields + `"ann"`,
				`{` + fields + `"ann"} {}`,
				// A lenient parser reads these two as U+FFFD, and so merges different users.
				`{` + fields + "\"ann\xff\"}",
				`{` + fields + `"ann\ud800"}`,
			} {
				s.run(route+" "+body, func(_ *testing.T, s *server) {
					s.wantProblem(s.raw(route, body), http.StatusBadRequest, client.CodeInvalidRequest, "")
				})
			}
		}
	})
}

func TestUnknownRouteIsAProblemToo(t *testing.T) {
	withOpenPacket(t, func(s *server, _ string) {
		s.wantProblem(s.raw("GET /v1/nothing", ""), http.StatusNotFound, client.CodeNotFound, "")
	})
}

func TestOversizedBodyIsRefusedUnread(t *testing.T) {
	withOpenPacket(t, func(s *server, _ string) {
		request := s.beginRequest("/v1/packets", 100<<20, "")
		s.wantProblem(request.answer(), http.StatusRequestEntityTooLarge, client.CodeTooLarge, "")
	})
}
