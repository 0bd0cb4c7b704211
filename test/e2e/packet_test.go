package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"hongbao/client"
	"hongbao/test/harness"
)

var splits = []string{"double_mean", "line_cut", "equal", "under_mean", "wild", "wechat"}

// shares sends a packet, empties it, and returns what was won, smallest first.
func (s *server) shares(order client.SendRequest) (shares []int64) {
	s.t.Helper()
	order.SenderID = "ann"
	var sum int64
	for _, win := range s.grabBatch(s.send(order).ID, users(order.Count)) {
		shares = append(shares, win.Amount)
		sum += win.Amount
	}
	if slices.Sort(shares); shares[0] < 1 || sum != order.Amount {
		s.t.Fatalf("%+v paid %d in all, and %d as its smallest share", order, sum, shares[0])
	}
	return shares
}

func TestEqualSplitHandsOutItsRemainder(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		for _, want := range [][]int64{
			{33, 33, 34},
			slices.Concat(slices.Repeat([]int64{5}, 8), slices.Repeat([]int64{6}, 10)),
		} {
			if got := s.shares(client.SendRequest{Split: "equal", Amount: 100, Count: len(want)}); !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		}
	})
}

func TestEverySplitKeepsItsBounds(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		for _, split := range splits {
			for _, order := range []client.SendRequest{
				{Amount: 2, Count: 2},
				{Amount: 3, Count: 3},
				{Amount: 100, Count: 100},
				{Amount: 2000, Count: 100, MaxAmount: 500},
				{Amount: 1000, Count: 10, MinAmount: 90, MaxAmount: 120},
			} {
				order.Split = split
				if got := s.shares(order); got[0] < order.MinAmount || slices.Max(got) > cmp.Or(order.MaxAmount, 1) {
					t.Errorf("%+v paid %v", order, got)
				}
			}
		}
	})
}

func TestHighMinimumStillSpreadsTheShares(t *testing.T) {
	onOneStack(t, func(t *testing.T, s *server) {
		shares := s.shares(client.SendRequest{Amount: 100_000, Count: 1000, MinAmount: 90})
		if shares[0] < 90 || shares[200] == 90 {
			t.Errorf("the smallest share is %d, and the 200th is %d", shares[0], shares[200])
		}
	})
}

func TestPacketThatCannotBeSentLeavesTheWalletAlone(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		s.deposit("ann", 100)

		_, err := s.api.Send(t.Context(), client.SendRequest{SenderID: "ann", Amount: 10, Count: 15})
		wantRefusal(t, err, http.StatusUnprocessableEntity, client.CodeInvalidRequest)
		_, err = s.api.Send(t.Context(), client.SendRequest{SenderID: "ann", Amount: 101, Count: 1})
		wantRefusal(t, err, http.StatusConflict, client.CodeInsufficientFunds)

		s.wantBalance("ann", 100)
		s.wantEntries("ann", "deposit 100")
	})
}

func TestNewPacketShowsWhatWasSentAndTheDefaults(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		message := "恭喜发财 <'\"\\>" + strings.Repeat("🧧", 190)
		sent := s.send(client.SendRequest{SenderID: "ann", Amount: 888, Count: 8, Message: message})

		want := client.Packet{
			ID: sent.ID, SenderID: "ann", Amount: 888, Count: 8, RemainingCount: 8, Message: message,
			Kind: client.KindPacket, Funding: "wallet", Currency: "CNY", CurrencyDecimals: 2, Split: "double_mean", MinAmount: 1, State: client.StateOpen,
			CreatedAt: sent.CreatedAt, OpensAt: sent.OpensAt, ExpiresAt: sent.OpensAt.Add(24 * time.Hour),
		}
		if !reflect.DeepEqual(sent, want) || time.Since(sent.CreatedAt).Abs() > time.Minute || sent.OpensAt.Sub(sent.CreatedAt).Abs() > time.Second {
			t.Errorf("got  %+v\nwant %+v", sent, want)
		}
		s.Restart()
		if got := s.packet(sent.ID); !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	})
}

func TestFinishedPacketShowsItsClaimsAndTheLuckiest(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		// Three of the five shares are 2, so the earliest among equals has to be chosen.
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 8, Count: 5, MaxAmount: 2}).ID
		var wins []client.Result
		for _, user := range []string{"ed", "di", "cy", "bo", "ann"} {
			if got := s.packet(id); got.RemainingCount != 5-len(wins) || got.Luckiest != nil || !got.FinishedAt.IsZero() {
				t.Errorf("before %s grabs: got %+v", user, got)
			}
			wins = append(wins, s.wantGrab(id, user, client.Won))
		}

		got := s.packet(id)
		best := slices.MaxFunc(wins, func(a, b client.Result) int { return cmp.Compare(a.Amount, b.Amount) })
		took := got.FinishedAt.Sub(got.OpensAt)
		if got.State != client.StateFinished || got.RemainingCount != 0 || took <= 0 || (took-time.Duration(got.DurationMS)*time.Millisecond).Abs() > 2*time.Millisecond ||
			!reflect.DeepEqual(got.Luckiest, &client.Luckiest{UserID: best.UserID, Amount: best.Amount}) {
			t.Errorf("got %+v with the luckiest %+v, after %+v", got, got.Luckiest, wins)
		}
		claims := s.claims(id, 2)
		if !slices.EqualFunc(claims, wins, func(c client.Claim, w client.Result) bool {
			return c.ClaimID == w.ClaimID && c.UserID == w.UserID && c.Amount == w.Amount && !c.ClaimedAt.Before(got.OpensAt)
		}) {
			t.Errorf("got the claims %+v, after %+v", claims, wins)
		}
		s.wantGrab(id, "bo", client.AlreadyWon)
	})
}

func TestEqualSplitHasNoLuckiest(t *testing.T) {
	onOneStack(t, func(t *testing.T, s *server) {
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 3, Split: "equal"}).ID
		s.grabBatch(id, users(3))
		if got := s.packet(id); got.State != client.StateFinished || got.Luckiest != nil {
			t.Errorf("got %+v", got)
		}
	})
}

func TestCancelRefundsTheRestOnce(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 1000, Count: 5}).ID
		win := s.wantGrab(id, "bo", client.Won)
		rest := 1000 - win.Amount

		s.must(atOnce(8, func(int) error {
			got, err := s.api.Cancel(t.Context(), id)
			if err == nil && (got.State != client.StateCancelled || got.RefundedAmount != rest) {
				t.Errorf("got %+v, want %d refunded", got, rest)
			}
			return err
		}))
		s.cancel(id)

		s.wantGrab(id, "cy", client.Cancelled)
		s.wantLedgerMatches(id, []client.Result{win, s.wantGrab(id, "bo", client.AlreadyWon)})
		s.wantEntries("ann", fmt.Sprint("refund ", rest), "send -1000", "deposit 1000")
		s.wantBalance("ann", rest)
	})
}

func TestCancelAmidGrabsKeepsEveryAnsweredWin(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 100_000, Count: 1000}).ID
		crowd := s.newCrowd(id)

		crowd.admit(100)
		cancelled := s.cancel(id)
		crowd.admit(50)

		s.wantLedgerMatches(id, crowd.finish())
		if got := s.packet(id); got.ClaimedCount != cancelled.ClaimedCount || got.ClaimedCount > 100 {
			t.Errorf("the cancel showed %d claims, and now there are %d", cancelled.ClaimedCount, got.ClaimedCount)
		}
		s.wantBalance("ann", cancelled.RefundedAmount)
	})
}

func TestOneSharePacketHasNoLuckiest(t *testing.T) {
	on(t, harness.Stacks, func(t *testing.T, s *server) {
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 1}).ID
		s.wantGrab(id, "bo", client.Won)
		if got := s.packet(id); got.State != client.StateFinished || got.Luckiest != nil {
			t.Errorf("got %+v", got)
		}
		s.wantSummary("bo", "", "sent 0 for 0, refunded 0, received 1 for 100, luckiest 0")

		twoShares := s.send(client.SendRequest{SenderID: "ann", Amount: 2, Count: 2}).ID
		s.wantGrab(twoShares, "bo", client.Won)
		s.wantGrab(twoShares, "cy", client.Won)
		s.wantSummary("bo", "", "sent 0 for 0, refunded 0, received 2 for 101, luckiest 1")
	}, awayFromMidnight()...)
}
