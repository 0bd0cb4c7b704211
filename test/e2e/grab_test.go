package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"hongbao/client"
	"hongbao/internal/testenv"
)

func TestCrowdThatGrabsTwiceAtOnceWinsEachShareOnce(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		packet := s.send(client.SendRequest{SenderID: "ann", Amount: 10_000, Count: 20})
		crowd := users(100)

		answers := s.grabAtOnce(packet.ID, slices.Concat(crowd, crowd))

		winners := 0
		for i, user := range crowd {
			first, second := answers[i], answers[i+len(crowd)]
			if first.Holds() && second.Holds() {
				winners++
			} else if first.Outcome != client.SoldOut || second.Outcome != client.SoldOut {
				t.Errorf("%s was told %s and %s", user, first.Outcome, second.Outcome)
			}
			s.wantBalance(user, first.Amount)
		}
		if got := s.packet(packet.ID); winners != 20 || got.ClaimedAmount != 10_000 || got.State != client.StateFinished {
			t.Errorf("got %d winners of %+v", winners, got)
		}
		s.wantLedgerMatches(packet.ID, answers)
		s.wantBalance("ann", 0)
	})
}

func TestEveryoneWinsWhileSharesRemain(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		packet := s.send(client.SendRequest{SenderID: "ann", Amount: 5000, Count: 100})

		answers := s.grabAtOnce(packet.ID, users(100))

		for _, answer := range answers {
			if answer.Outcome != client.Won {
				t.Errorf("got %+v", answer)
			}
		}
		s.wantGrab(packet.ID, "late", client.SoldOut)
		s.wantLedgerMatches(packet.ID, answers)
	})
}

func TestWinCanBeReadAndSpentAsSoonAsItIsAnswered(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		const count = 10
		packet := s.send(client.SendRequest{SenderID: "ann", Amount: 1000, Count: count})
		other := s.nodes()[1]
		for i, user := range users(count) {
			win := s.wantGrab(packet.ID, user, client.Won)
			if win.PacketID != packet.ID || win.UserID != user || win.RemainingCount != count-i-1 {
				t.Errorf("win %d is %+v", i, win)
			}
			// Each of these takes a turn at being the first that the other node hears after the win.
			switch i % 5 {
			case 0:
				_, err := other.api.Withdraw(t.Context(), client.Transfer{UserID: user, Amount: win.Amount})
				s.must(err)
			case 1:
				_, err := other.api.Send(t.Context(), client.SendRequest{SenderID: user, Amount: win.Amount, Count: 1})
				s.must(err)
			case 2:
				other.wantBalance(user, win.Amount)
			case 3:
				if got := other.claims(packet.ID, count); len(got) != i+1 {
					t.Errorf("after %d wins the claims are %+v", i+1, got)
				}
			}
			if got := other.packet(packet.ID).ClaimedCount; got != i+1 {
				t.Errorf("after %d wins the packet shows %d", i+1, got)
			}
		}
	})
}

func TestOnlyRecipientsMayGrab(t *testing.T) {
	onEachStack(t, func(_ *testing.T, s *server) {
		packet := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 2, Recipients: []string{"bo", "李雷"}})
		s.Restart() // the list must come back from the ledger

		for _, outsider := range []string{"ann", "Bo", "bo "} {
			s.wantGrab(packet.ID, outsider, client.NotAllowed)
		}
		s.wantGrab(packet.ID, "bo", client.Won)
		s.wantGrab(packet.ID, "李雷", client.Won)
	})
}

func TestNobodyWinsBeforeThePacketOpens(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		tomorrow := time.Now().Add(24 * time.Hour).Truncate(time.Second).In(time.FixedZone("", 8*3600))
		later := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 2, OpensAt: tomorrow, ExpiresIn: 60})
		s.wantGrab(later.ID, "bo", client.NotOpen)
		if got := s.packet(later.ID); got.State != client.StateScheduled ||
			!got.OpensAt.Equal(tomorrow) || !got.ExpiresAt.Equal(tomorrow.Add(time.Minute)) {
			t.Errorf("got %+v", got)
		}

		soon := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 2, OpensAt: time.Now().Add(500 * time.Millisecond)})
		var result client.Result
		testenv.Eventually(t, "the packet opens", func() bool {
			result = s.grab(soon.ID, "bo")
			return result.Outcome != client.NotOpen
		})
		if result.Outcome != client.Won || time.Now().Before(soon.OpensAt) || s.packet(soon.ID).State != client.StateOpen {
			t.Errorf("got %+v at %s from a packet that opens at %s", result, time.Now(), soon.OpensAt)
		}
	})
}

func TestBatchAnswersEachGrabInOrder(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		order := client.SendRequest{SenderID: "ann", Amount: 100, Count: 1}
		single, emptied, cancelled := s.send(order).ID, s.send(order).ID, s.send(order).ID
		s.wantGrab(emptied, "holder", client.Won)
		s.cancel(cancelled)
		order.Recipients = []string{"friend"}
		private := s.send(order).ID

		tests := []struct{ packet, user, want string }{
			{single, "bo", client.Won},
			{"no-such-packet", "bo", client.NotFound},
			{emptied, "bo", client.SoldOut},
			{private, "bo", client.NotAllowed},
			{single, "cy", client.SoldOut},
			{cancelled, "bo", client.Cancelled},
			{emptied, "holder", client.AlreadyWon},
			{private, "friend", client.Won},
			{single, "bo", client.AlreadyWon},
		}
		var grabs []client.GrabRequest
		for _, test := range tests {
			grabs = append(grabs, client.GrabRequest{PacketID: test.packet, UserID: test.user})
		}
		results, err := s.api.GrabBatch(t.Context(), grabs)
		if err != nil || len(results) != len(tests) {
			t.Fatalf("got %+v, %v", results, err)
		}
		for i, test := range tests {
			if got := results[i]; got.PacketID != test.packet || got.UserID != test.user || got.Outcome != test.want {
				t.Errorf("grab %d: got %+v, want %+v", i, got, test)
			}
		}
		s.wantBalance("bo", 100)
	})
}

func TestLargePacketIsEmptiedInBatchesOfAThousand(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		const count = 5000
		packet := s.send(client.SendRequest{SenderID: "ann", Amount: 100 * count, Count: count})

		var answered, claimed []string
		for batch := range slices.Chunk(users(count), 1000) {
			for _, win := range s.grabBatch(packet.ID, batch) {
				answered = append(answered, fmt.Sprint(win.ClaimID, win.UserID, win.Amount))
			}
		}

		for _, claim := range s.claims(packet.ID, 1000) {
			claimed = append(claimed, fmt.Sprint(claim.ClaimID, claim.UserID, claim.Amount))
		}
		if got := s.packet(packet.ID); !slices.Equal(answered, claimed) || got.ClaimedAmount != packet.Amount {
			t.Errorf("%d answers differ from %d claims of %+v", len(answered), len(claimed), got)
		}
	})
}

func TestUserIDsAreKeptByteForByte(t *testing.T) {
	ids := []string{
		"15947634569000323", "15947634569000324", "007", "7", "1e3", "null",
		"bo", "Bo", "bo ", " bo", "bö", "bo\u0308", "李雷", "🧧", "🎉", "\ufffd",
		"a/b", "a%2Fb", "a+b", "a b", "a?b#c", "../x", "...", "/", "%", "a/entries",
		`"quoted"`, `back\slash`, "it's", "<b>&", "{tag}", "a:b", "a,b",
		strings.Repeat("x", 128), strings.Repeat("红", 42),
	}
	onEachStack(t, func(t *testing.T, s *server) {
		packet := s.send(client.SendRequest{SenderID: "发 红包/🧧", Amount: 100_000, Count: len(ids) + 1, Recipients: ids})
		var answers []client.Result
		for _, id := range ids {
			answers = append(answers, s.wantGrab(packet.ID, id, client.Won))
		}
		s.Restart() // the holders must come back from SQL
		answers = append(answers, s.grabBatch(packet.ID, ids)...)

		for i, id := range ids {
			first, again, wallet := answers[i], answers[len(ids)+i], s.wallet(id, "")
			if first.UserID != id || again.UserID != id || wallet.UserID != id || again.Outcome != client.AlreadyWon {
				t.Errorf("%q came back as %+v, %+v and %+v", id, first, again, wallet)
			}
		}
		if got := s.cancel(packet.ID).SenderID; got != "发 红包/🧧" {
			t.Errorf("the sender came back as %q", got)
		}
		s.wantLedgerMatches(packet.ID, answers)
	})
}

func TestPacketIDMustBeExact(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 2}).ID
		s.wantGrab(id, "bo", client.Won)
		otherEnding := id[:len(id)-1] + "a"
		if otherEnding == id {
			otherEnding = id[:len(id)-1] + "b"
		}

		for _, wrong := range []string{otherEnding, id[:len(id)-1], id + "0", id + "%20", "1", "%00", "%E7%BA%A2"} {
			path := "/v1/packets/" + wrong
			s.wantProblem(s.raw("GET "+path, ""), http.StatusNotFound, client.CodeNotFound, "")
			s.wantProblem(s.raw("GET "+path+"/claims", ""), http.StatusNotFound, client.CodeNotFound, "")
			s.wantProblem(s.raw("POST "+path+"/grab", `{"user_id":"cy"}`), http.StatusNotFound, client.CodeNotFound, "")
			s.wantProblem(s.raw("POST "+path+"/cancel", ""), http.StatusNotFound, client.CodeNotFound, "")
		}
		if got := s.packet(id); got.State != client.StateOpen || got.ClaimedCount != 1 {
			t.Errorf("got %+v", got)
		}
	})
}
