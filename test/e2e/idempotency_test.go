package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"testing"

	"hongbao/client"
)

const keyHeader = "Idempotency-Key"

// payments is one request to each route that takes a key, in an order that ann can afford.
var payments = []struct{ route, body, otherBody string }{
	{"POST /v1/wallets/ann/deposits", `{"amount":1000}`, `{"amount":1000,"currency":"PTS"}`},
	{"POST /v1/wallets/ann/withdrawals", `{"amount":100,"reference":"a"}`, `{"amount":100,"reference":"b"}`},
	{"POST /v1/packets", `{"sender_id":"ann","amount":300,"count":3}`, `{"sender_id":"ann","amount":300,"count":4}`},
}

func TestSameKeyGivesTheFirstAnswerAgainAtAnyLaterTime(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		var first []rawAnswer
		for _, payment := range payments {
			first = append(first, s.raw(payment.route, payment.body, keyHeader, "one key for all routes"))
		}
		s.wantGrab(s.entries("ann", 10)[0].PacketID, "bo", client.Won)
		_, err := s.api.Withdraw(t.Context(), client.Transfer{UserID: "ann", Amount: 600})
		s.must(err)
		s.Restart()

		for i, payment := range payments {
			again := s.raw(payment.route, " "+payment.body, keyHeader, "one key for all routes")
			if first[i].status != http.StatusCreated || again.status != http.StatusCreated || again.body != first[i].body {
				t.Errorf("%s:\nfirst %d %s\nagain %d %s", payment.route, first[i].status, first[i].body, again.status, again.body)
			}
			other := s.raw(payment.route, payment.otherBody, keyHeader, "one key for all routes")
			s.wantProblem(other, http.StatusUnprocessableEntity, client.CodeIdempotencyConflict, "")
		}
		s.wantEntries("ann", "withdrawal -600", "send -300", "withdrawal -100", "deposit 1000")
	})
}

func TestSameKeyAtOncePaysOnce(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		var entryIDs, packetIDs [16]string
		s.must(atOnce(len(entryIDs), func(i int) error {
			receipt, err := s.api.Deposit(t.Context(), client.Transfer{UserID: "ann", Amount: 100, IdempotencyKey: "k"})
			if err != nil {
				return err
			}
			packet, err := s.api.Send(t.Context(), client.SendRequest{SenderID: "ann", Amount: 100, Count: 2, IdempotencyKey: "k"})
			entryIDs[i], packetIDs[i] = receipt.EntryID, packet.ID
			return err
		}))

		for i := range entryIDs {
			if entryIDs[i] != entryIDs[0] || packetIDs[i] != packetIDs[0] {
				t.Fatalf("got the entries %q and the packets %q", entryIDs, packetIDs)
			}
		}
		s.wantEntries("ann", "send -100", "deposit 100")
	})
}

func TestKeyBelongsToOneUserAndToRequestsThatSucceeded(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		_, err := s.api.Send(t.Context(), client.SendRequest{SenderID: "ann", Amount: 999, Count: 1, IdempotencyKey: "k"})
		wantRefusal(t, err, http.StatusConflict, client.CodeInsufficientFunds)

		for _, user := range []string{"ann", "Ann"} {
			for _, key := range []string{"k", "K"} {
				_, err = s.api.Deposit(t.Context(), client.Transfer{UserID: user, Amount: 10, IdempotencyKey: key})
				s.must(err)
			}
			_, err = s.api.Send(t.Context(), client.SendRequest{SenderID: user, Amount: 5, Count: 1, IdempotencyKey: "k"})
			s.must(err)
			s.wantEntries(user, "send -5", "deposit 10", "deposit 10")
		}
	})
}

func TestPaymentWithoutAKeyIsRefused(t *testing.T) {
	onOneStack(t, func(_ *testing.T, s *server) {
		for _, payment := range payments {
			s.wantProblem(s.raw(payment.route, payment.body, keyHeader, ""), http.StatusUnprocessableEntity, client.CodeInvalidRequest, keyHeader)
		}
		s.wantEntries("ann")
	})
}

func (s *server) sendTo(recipients string) rawAnswer {
	s.t.Helper()
	return s.raw(sendRoute, `{"sender_id":"ann","amount":9,"count":3,"funding":"external","recipients":`+recipients+`}`,
		keyHeader, "k")
}

func TestRecipientsInAnotherOrderAreTheSameRequest(t *testing.T) {
	onOneStack(t, func(t *testing.T, s *server) {
		first := s.sendTo(`["cy","bo"]`)
		for _, recipients := range []string{`["cy","bo"]`, `["bo","cy"]`, `["bo","cy","bo"]`} {
			if again := s.sendTo(recipients); again.status != http.StatusCreated || again.body != first.body {
				t.Errorf("%s: got %d %s, want %s", recipients, again.status, again.body, first.body)
			}
		}
		s.wantProblem(s.sendTo(`["bo","di"]`), http.StatusUnprocessableEntity, client.CodeIdempotencyConflict, "")
	})
}

func TestKeyStoredWithUnsortedRecipientsMatchesItsRepeat(t *testing.T) {
	onOneStack(t, func(t *testing.T, s *server) {
		first := s.sendTo(`["cy","bo"]`)
		formerDigest := sha256.Sum256([]byte(`{"sender_id":"ann","currency":"CNY","amount":9,"count":3,` +
			`"split":"double_mean","min_amount":1,"expires_in":86400,"recipients":["cy","bo"],"external":true}`))
		s.storage.TellDatabase(t, fmt.Sprintf("UPDATE hb_requests SET request_digest = X'%x'", formerDigest))

		if again := s.sendTo(`["cy","bo"]`); again.status != http.StatusCreated || again.body != first.body {
			t.Errorf("got %d %s, want %s", again.status, again.body, first.body)
		}
	})
}

func TestTransfersAnswerCarriesItsKey(t *testing.T) {
	onOneStack(t, func(t *testing.T, s *server) {
		transfer := client.Transfer{UserID: "ann", Amount: 5, IdempotencyKey: `订单 "1"`}
		deposit, err := s.api.Deposit(t.Context(), transfer)
		s.must(err)
		withdrawal, err := s.api.Withdraw(t.Context(), transfer)
		s.must(err)
		if deposit.IdempotencyKey != transfer.IdempotencyKey || withdrawal.IdempotencyKey != transfer.IdempotencyKey {
			t.Errorf("got %+v and %+v", deposit, withdrawal)
		}
	})
}
