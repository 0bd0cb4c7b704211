package recovery

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

const unreconciled = "UNRECONCILED: "

// without leaves out the lines that hold a text.
func without(lines []string, text string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return strings.Contains(line, text) })
}

func TestEachFormOfEvidenceIsEnoughByItself(t *testing.T) {
	t.Parallel()
	forms := map[string]func(*site) []string{
		"events":  (*site).rawEvents,
		"answers": (*site).loggedAnswers,
		"webhook bodies": func(s *site) (bodies []string) {
			for _, delivery := range s.webhook.Deliveries() {
				bodies = append(bodies, delivery.Body)
			}
			return bodies
		},
		"a page of events": func(s *site) []string {
			_, page := get(s.t, s.node, "/v1/events?limit=1000")
			return []string{page}
		},
	}
	for name, linesOf := range forms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, harness.Embedded.New(t))
			hot := s.sendHot()
			backup := s.storage.Backup(t)
			stopCrowd := s.startCrowd(hot, s.once)
			s.awaitWins(hot)
			stopCrowd()
			s.deliver()
			lines := linesOf(s)
			s.restore(backup)

			wantExit(t, s.recover(lines, "--complete", "--release-gaps"), 0)
			s.resume()
			s.wantTruth()
			s.wantCatchesKnown(hot)
		})
	}
}

func TestWinThatWasAnsweredButNeverDeliveredIsPaid(t *testing.T) {
	on(t, embedded, func(t *testing.T, s *site) {
		id := s.send(2)
		s.deliver()
		backup := s.storage.Backup(t)
		s.node.Stop()
		withWebhook := s.node.Command
		s.node.Command.Args = withWebhook.Args[:len(withWebhook.Args)-len(s.webhook.Flags())]
		s.node.Restart()
		s.wantGrabs(client.Won, id, "bo")
		s.node.Kill()
		s.storage.Restore(t, backup)
		s.node.Command = withWebhook
		s.node.Restart()
		want(t, "unpaid before the recovery", s.unpaid()[id], 200)

		s.recoverAll()
		s.wantTruth()
	})
}

func TestDryRunAndAMalformedLineChangeNothing(t *testing.T) {
	on(t, embedded, func(t *testing.T, s *site) {
		id := s.send(3)
		backup := s.storage.Backup(t)
		s.deposit("ann", 70)
		s.wantGrabs(client.Won, id, "bo")
		s.restore(backup)
		books, evidence := s.books(), s.evidence()

		wantExit(t, s.recover(evidence, "--dry-run", "--complete"), 0, id, "ann")
		want(t, "the books after a dry run", s.books(), books)
		for _, line := range []string{
			`{"outcome":"won","packet_id":"` + id, // a log that was cut off
			`id,user,amount`,
			`{"level":"info","message":"started"}`,
			`{"type":"deposit","user_id":"ann","amount":5}`,
			`{"type":"deposit","user_id":"ann","amount":0.5,"idempotency_key":"k"}`,
			`{"outcome":"won","packet_id":"` + id + `","user_id":"cy","amount":100}`,
		} {
			wantExit(t, s.recover(append(evidence, line), "--complete"), 2, fmt.Sprint("line ", len(evidence)+1))
			want(t, "the books after "+line, s.books(), books)
		}
	})
}

func TestGapKeepsAPacketInDoubtUntilItIsFilledOrReleased(t *testing.T) {
	on(t, embedded, func(t *testing.T, s *site) {
		filled, released := s.send(4), s.send(4)
		backup := s.storage.Backup(t)
		s.wantGrabs(client.Won, filled, "mislaid", "bo")
		// To the operator this win was never answered. To keep the witness out of it, it goes past it.
		_, err := s.node.Client().Grab(t.Context(), client.GrabRequest{PacketID: released, UserID: "unheard"})
		testenv.Require(t, err)
		s.wantGrabs(client.Won, released, "bo")
		s.restore(backup)
		s.resume()
		answers := s.loggedAnswers()

		wantExit(t, s.recover(without(answers, "mislaid"), "--complete"), 1, unreconciled, filled, released)
		s.wantNoWinYet(filled, "cy")
		wantExit(t, s.recover(answers, "--complete"), 1, unreconciled, released)
		s.wantGrabs(client.Won, filled, "cy", "di")
		s.wantNoWinYet(released, "cy")

		wantExit(t, s.recover(answers, "--complete", "--release-gaps"), 0)
		s.wantGrabs(client.Won, released, "cy", "di", "ed")
		s.wantGrabs(client.SoldOut, released, "flo")
		s.storage.CheckBooks(t)
	})
}

func TestPoolThatSurvivedShowsAWinThatTheEvidenceLacks(t *testing.T) {
	on(t, harness.RedisStacks, func(t *testing.T, s *site) {
		id := s.send(4)
		backup := s.storage.Backup(t)
		s.wantGrabs(client.Won, id, "bo", "mislaid")
		s.restore(backup)
		s.resume()
		s.wantNoWinYet(id, "cy")

		redis := "--redis-url=" + s.storage.Redis.URL()
		wantExit(t, s.recover(without(s.evidence(), "mislaid"), "--complete", redis), 1, unreconciled, id)
		s.wantNoWinYet(id, "cy")
		s.recoverAll(redis)
		s.wantGrabs(client.Won, id, "cy")
		s.wantTruth()
	})
}

func TestPacketSentAfterTheBackupIsClosedAndNeverReopens(t *testing.T) {
	on(t, embedded, func(t *testing.T, s *site) {
		backup := s.storage.Backup(t)
		id := s.send(3)
		s.wantGrabs(client.Won, id, "bo")
		s.restore(backup)
		s.resume()

		wantExit(t, s.recover(s.loggedAnswers()), 1, unreconciled, id) // a win from a packet that nobody has heard of
		s.recover(s.evidence())
		want(t, "the state", s.packet(id).State, client.StateFrozen)
		s.wantNoWinYet(id, "cy")

		s.recoverAll()
		want(t, "the refund", s.packet(id).RefundedAmount, 200)
		s.wantGrabs(client.AlreadyWon, id, "bo")
		s.wantGrabs(client.Cancelled, id, "cy")
		s.wantTruth()
	})
}

func TestSpendingThatTheEvidenceDoesNotCoverIsNamedAndEnteredOnceItDoes(t *testing.T) {
	on(t, embedded, func(t *testing.T, s *site) {
		backup := s.storage.Backup(t)
		s.deposit("ann", 500)
		s.withdraw("ann", 200)
		id := s.sendOrder(client.SendRequest{SenderID: "ann", Amount: 300, Count: 1})
		s.wantGrabs(client.Won, id, "bo")
		s.withdraw("bo", 300)
		s.restore(backup)

		wantExit(t, s.recover(without(s.evidence(), `"deposit"`)), 1, unreconciled, "ann", "bo", id)
		want(t, "the balances", [2]int64{s.balance("ann"), s.balance("bo")}, [2]int64{})
		s.recoverAll()
		s.wantTruth()
	})
}

func TestPacketStaysInDoubtWhileARecordOfItCannotBeEntered(t *testing.T) {
	on(t, embedded, func(t *testing.T, s *site) {
		won, refunded := s.send(3), s.send(5)
		backup := s.storage.Backup(t)
		s.wantGrabs(client.Won, won, "bo")
		s.cancel(refunded)
		s.restore(backup)
		s.resume()
		garble := strings.NewReplacer(`"amount":100`, `"amount":1`, `"amount":500`, `"amount":50000`)
		garbled := strings.Split(garble.Replace(strings.Join(s.rawEvents(), "\n")), "\n")

		wantExit(t, s.recover(garbled, "--complete", "--release-gaps"), 1, unreconciled, won, refunded)
		want(t, "the packet whose win is not entered", s.packet(won).State, client.StateFrozen)
		want(t, "the packet whose refund is not entered", s.packet(refunded).State, client.StateFrozen)
		s.recoverAll()
		s.wantTruth()
	})
}

func TestFalseEvidenceIsNamedAndNeverPaysPastTheAmount(t *testing.T) {
	t.Parallel()
	const result = `{"outcome":"won","packet_id":"%[1]s","claim_id":"%[1]s-%d","user_id":%q,"amount":%d}`
	lies := map[string]struct {
		slot   int
		user   string
		amount int
	}{
		"a share that another holds": {0, "cy", 100},
		"a second share for a user":  {2, "bo", 100},
		"more than the packet":       {2, "cy", 5000},
		"a slot that does not exist": {3, "cy", 100},
	}
	for name, lie := range lies {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, harness.Embedded.New(t))
			id := s.send(3)
			s.wantGrabs(client.Won, id, "bo")
			backup := s.storage.Backup(t)
			s.wantGrabs(client.Won, id, "di")
			s.restore(backup)

			line := fmt.Sprintf(result, id, lie.slot, lie.user, lie.amount)
			wantExit(t, s.recover(append(s.evidence(), line), "--complete"), 1, unreconciled, id)
			s.recoverAll()
			want(t, "what was claimed", s.packet(id).ClaimedAmount, 200)
			s.wantTruth()
		})
	}
}
