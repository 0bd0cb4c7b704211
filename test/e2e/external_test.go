package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"hongbao/client"
)

func (s *server) sendExternal(order client.SendRequest) client.Packet {
	s.t.Helper()
	order.Funding = client.FundingExternal
	packet, err := s.api.Send(s.t.Context(), order)
	s.must(err)
	return packet
}

func TestExternalPacketMovesNoWalletAndPaysByEvents(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		s.deposit("ann", 7)
		p := s.sendExternal(client.SendRequest{SenderID: "ann", Amount: 900, Count: 3, Split: "equal"})
		s.wantGrab(p.ID, "bo", client.Won)
		s.cancel(p.ID)
		s.sendExternal(client.SendRequest{SenderID: "cy", Amount: 50, Count: 1})

		s.wantBalance("ann", 7)
		s.wantBalance("bo", 0)
		s.wantEntries("ann", "deposit 7")
		s.wantEntries("bo")
		var got []string
		for _, e := range s.Events(t) {
			got = append(got, fmt.Sprintf("%s %s %s %q %d", e.Type, e.Data.Funding, e.Data.SenderID, e.Data.UserID, e.Data.Amount))
		}
		if want := []string{
			`packet.created external ann "" 900`, `claim.created external ann "bo" 300`,
			`packet.refunded external ann "ann" 600`, `packet.created external cy "" 50`,
		}; !slices.Equal(got, want) || p.Funding != client.FundingExternal {
			t.Errorf("a packet with %s funding gave %q, want %q", p.Funding, got, want)
		}
		audit := s.storage.Command("audit").Run(t).Stdout()
		if !strings.Contains(audit, "CNY: deposited 7, withdrawn 0, in wallets 7, in packets 0\n") ||
			!strings.Contains(audit, "CNY, external funding: funded 950, claimed 300, refunded 600, outstanding 50\n") {
			t.Errorf("the audit says:\n%s", audit)
		}
	})
}

func withMetadata(metadata string) string {
	return `{"sender_id":"ann","amount":100,"count":2,"funding":"external","metadata":` + metadata + `}`
}

func TestMetadataIsAnyJSONAndComesBackAsItWasSent(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		values := []string{
			`{"z":9223372036854775807,"a":[1.10,1e400,null],"贺词":"🧧<&>\u0000\"\\"}`, `12345678901234567890`, `"text"`, `""`, `false`, `0`, `[]`, `{}`,
			`"` + strings.Repeat("红", 682) + `"`, // 2,048 bytes
		}
		for _, value := range values {
			var sent client.Packet
			s.must(json.Unmarshal([]byte(s.raw("POST /v1/packets", withMetadata(value)).body), &sent))
			if string(sent.Metadata) != value {
				t.Fatalf("sent %s, and got %s", value, sent.Metadata)
			}
		}
		s.raw("POST /v1/packets", withMetadata("null"))

		events := s.Events(t)
		for i, value := range append(values, "null") {
			if string(events[i].Data.Metadata) != value {
				t.Errorf("sent %s, and the event has %s", value, events[i].Data.Metadata)
			}
		}
	})
}

func TestBadMetadataOrFundingIsRefused(t *testing.T) {
	onOneStack(t, func(_ *testing.T, s *server) {
		s.wantInvalid("POST /v1/packets", withMetadata(`"`+strings.Repeat("红", 682)+`!"`), "metadata")
		s.wantInvalid("POST /v1/packets", `{"sender_id":"ann","amount":100,"count":2,"funding":"bank"}`, "funding")
		s.wantStatus(s.raw("POST /v1/packets", withMetadata(`{"a":}`)), http.StatusBadRequest)
	})
}

func TestRepeatMaySpellMetadataDifferentlyButNotChangeIt(t *testing.T) {
	onOneStack(t, func(t *testing.T, s *server) {
		send := func(body string) rawAnswer { return s.raw("POST /v1/packets", body, "Idempotency-Key", "order-1") }
		original := withMetadata(`{"id":9223372036854775807,"note":"🧧"}`)
		first := send(original)
		repeat := send(withMetadata(`{ "note": "\ud83e\udde7", "id": 9223372036854775807 }`))
		if first.status != http.StatusCreated || repeat.body != first.body {
			t.Errorf("got %s, and then %s", first.body, repeat.body)
		}
		for _, changed := range []string{strings.Replace(original, "807", "806", 1), strings.Replace(original, "external", "wallet", 1)} {
			s.wantProblem(send(changed), http.StatusUnprocessableEntity, client.CodeIdempotencyConflict, "")
		}
		if events := s.Events(t); len(events) != 1 {
			t.Errorf("got %+v, want one event", events)
		}
	})
}

func TestTokensNeverSeeMetadata(t *testing.T) {
	onOneStack(t, func(t *testing.T, s *server) {
		const secret = `"for the server"`
		id := s.sendExternal(client.SendRequest{SenderID: "ann", Amount: 100, Count: 2, Metadata: []byte(secret)}).ID
		rain := s.rain(client.RainRequest{Count: 10, Metadata: []byte(secret)}).ID
		for route, body := range map[string]string{
			"GET /v1/packets/" + id: "", "GET /v1/rains/" + rain: "", "POST /v1/packets/lookup": fmt.Sprintf(`{"ids":[%q,%q]}`, id, rain),
		} {
			toKey, toToken := s.raw(route, body), s.raw(route, body, "Authorization", "Bearer "+s.token("ann"))
			if !strings.Contains(toKey.body, secret) || toToken.status != http.StatusOK || strings.Contains(toToken.body, secret) {
				t.Errorf("%s: the key got %s, and the token %s", route, toKey.body, toToken.body)
			}
		}
	})
}
