package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"testing"
	"time"

	"hongbao/client"
)

// rain funds and creates a rain. Unless the order has a duration, it is a long one that is half over,
// with ten drops a second, so that a test has a drop and released shares however slowly it runs.
func (s *server) rain(order client.RainRequest) client.Packet {
	s.t.Helper()
	order.SenderID, order.Amount, order.WinChance = cmp.Or(order.SenderID, "shop"), 100*int64(order.Count), cmp.Or(order.WinChance, 1)
	if order.Duration == 0 {
		order.Duration, order.Drops, order.OpensAt = 10_000, 100_000, time.Now().Add(-5000*time.Second)
	}
	s.deposit(order.SenderID, order.Amount)
	rain, err := s.api.CreateRain(s.t.Context(), order)
	s.must(err)
	return rain
}

// latestDrop is the last that has fallen for every user.
func latestDrop(rain client.Packet) int {
	return int(time.Since(rain.OpensAt).Seconds()*float64(rain.Drops)/float64(rain.Duration)) - 1
}

func catches(rain client.Packet, users []string, drops ...int) (grabs []client.GrabRequest) {
	for _, user := range users {
		for _, drop := range drops {
			grabs = append(grabs, client.GrabRequest{PacketID: rain.ID, UserID: user, Drop: &drop})
		}
	}
	return grabs
}

func (s *server) wantBatch(grabs []client.GrabRequest, outcomes ...string) []client.Result {
	s.t.Helper()
	results := s.batch(grabs...)
	for i, outcome := range outcomes {
		if results[i].Outcome != outcome {
			s.t.Fatalf("got %+v, want %q", results, outcomes)
		}
	}
	return results
}

func (s *server) wantCatch(rain client.Packet, user string, drop int, outcome string) client.Result {
	s.t.Helper()
	result, err := s.api.Catch(s.t.Context(), client.CatchRequest{RainID: rain.ID, UserID: user, Drop: drop})
	if s.must(err); result.Outcome != outcome {
		s.t.Fatalf("drop %d of %q: got %+v, want %s", drop, user, result, outcome)
	}
	return result
}

func TestDropPaysOnceInItsWindowAndUpToTheCap(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		rain := s.rain(client.RainRequest{Count: 100, MaxWinsPerUser: 2})
		drop := latestDrop(rain)
		s.wantCatch(rain, "bo", rain.Drops-1, client.NotOpen)
		s.wantCatch(rain, "bo", drop-51, client.Missed)
		first := s.wantCatch(rain, "bo", drop, client.Won)
		results := s.wantBatch(catches(rain, []string{"bo"}, drop, drop-1, drop-1, drop-2),
			client.AlreadyWon, client.Won, client.AlreadyWon, client.LimitReached)
		if results[0].ClaimID != first.ClaimID || results[2].ClaimID != results[1].ClaimID || results[1].ClaimID == first.ClaimID {
			t.Errorf("got %+v, then %+v", first, results)
		}
		s.wantBalance("bo", first.Amount+results[1].Amount)
		view, err := s.api.Rain(t.Context(), rain.ID, "bo")
		if s.must(err); len(view.MyClaims) != 2 || view.MyClaims[0].Drop != drop || view.CanGrab || view.FirstDropAt.Before(rain.OpensAt) {
			t.Errorf("got %+v", view)
		}

		phone := s.as(s.token("cy"))
		phone.wantCatch(rain, "", latestDrop(rain), client.Won)
		if own, all := phone.claims(rain.ID, 1), s.claims(rain.ID, 1); len(own) != 1 || own[0].UserID != "cy" || len(all) != 3 {
			t.Errorf("a token sees %+v of %+v", own, all)
		}
	})
}

func TestTappingAgainNeverChangesADropsLuck(t *testing.T) {
	onOneStack(t, func(t *testing.T, s *server) {
		rain := s.rain(client.RainRequest{Count: 2000, WinChance: 0.3})
		drop := latestDrop(rain)
		taps := catches(rain, users(1000), drop)
		first, wins := s.batch(taps...), 0
		for range 10 {
			for i, again := range s.batch(taps...) {
				if again.ClaimID != first[i].ClaimID || !again.Holds() && again.Outcome != client.Missed || again.Outcome == client.Won {
					t.Fatalf("got %+v, and then %+v", first[i], again)
				}
			}
		}
		for _, result := range first {
			if result.Holds() {
				wins++
			}
		}
		if wins < 200 || wins > 400 || s.packet(rain.ID).ClaimedCount != wins { // seven standard deviations
			t.Errorf("%d of 1000 won at a chance of 0.3: %+v", wins, s.packet(rain.ID))
		}
	})
}

func TestBadRainOrCatchIsRefusedByName(t *testing.T) {
	withOpenPacket(t, func(s *server, id string) {
		rain := s.rain(client.RainRequest{Count: 10})
		const order = `{"sender_id":"ann","amount":10,"count":1,%s}`
		catch := "POST /v1/rains/" + rain.ID + "/catch"
		for _, c := range []struct{ route, body, field string }{
			{"POST /v1/rains", fmt.Sprintf(order, `"drops":1,"win_chance":1`), "duration"},
			{"POST /v1/rains", fmt.Sprintf(order, `"duration":5,"drops":0,"win_chance":1`), "drops"},
			{"POST /v1/rains", fmt.Sprintf(order, `"duration":5,"drops":1,"win_chance":0`), "win_chance"},
			{"POST /v1/rains", fmt.Sprintf(order, `"duration":5,"drops":1,"win_chance":10`), "win_chance"},
			{"POST /v1/rains", fmt.Sprintf(order, `"duration":5,"drops":1,"win_chance":1,"max_wins_per_user":0`), "max_wins_per_user"},
			{"POST /v1/rains", fmt.Sprintf(order, `"duration":5,"drops":1,"win_chance":1,"passphrase":"x"`), "passphrase"},
			{catch, `{"user_id":"bo"}`, "drop"},
			{catch, `{"user_id":"bo","drop":-1}`, "drop"},
			{catch, `{"user_id":"bo","drop":100000}`, "drop"},
			{"POST /v1/packets/" + rain.ID + "/grab", `{"user_id":"bo"}`, "drop"},
			{"POST /v1/rains/" + id + "/catch", `{"user_id":"bo","drop":1}`, "drop"},
			{batchRoute, fmt.Sprintf(`{"grabs":[{"packet_id":%q,"user_id":"bo"},{"packet_id":%[1]q,"user_id":"bo","drop":1}]}`, id), "grabs[1].drop"},
			{"GET /v1/rains?state=wet", "", "state"},
		} {
			s.wantProblem(s.raw(c.route, c.body), http.StatusUnprocessableEntity, client.CodeInvalidRequest, c.field)
		}
		s.wantProblem(s.raw("POST /v1/rains/"+id+"/pause", ""), http.StatusNotFound, client.CodeNotFound, "rain")
	})
}

func TestResultCarriesItsDropOnlyWithAClaimInARain(t *testing.T) {
	onOneStack(t, func(t *testing.T, s *server) {
		rain := s.rain(client.RainRequest{Count: 10})
		drop := latestDrop(rain)
		for _, outcome := range []string{client.Won, client.AlreadyWon} {
			got := s.batch(catches(rain, []string{"bo"}, drop)...)[0]
			if got.Outcome != outcome || got.Drop == nil || *got.Drop != drop {
				t.Errorf("got %+v, want %s with drop %d", got, outcome, drop)
			}
		}
		missed := s.batch(catches(rain, []string{"cy"}, 0)...)[0]
		plain := s.wantGrab(s.send(client.SendRequest{SenderID: "ann", Amount: 9, Count: 2}).ID, "bo", client.Won)
		if missed.Drop != nil || plain.Drop != nil {
			t.Errorf("got %+v and %+v", missed, plain)
		}
	})
}
