package recovery

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

func TestPacketThatWasWonAfterTheBackupIsNotRefunded(t *testing.T) {
	on(t, harness.Stacks, func(t *testing.T, s *site) {
		order := client.SendRequest{SenderID: "ann", Amount: 1000, Count: 2, Funding: client.FundingExternal, ExpiresIn: 6}
		id := s.sendOrder(order)
		backup := s.storage.Backup(t)
		// On a very slow machine these come too late, and then the refund is what was paid.
		grabs := []client.GrabRequest{{PacketID: id, UserID: "bo"}, {PacketID: id, UserID: "cy"}}
		_, err := s.api.GrabBatch(t.Context(), grabs)
		testenv.Require(t, err)
		s.restore(backup)
		s.resume()

		// A packet that expires later shows when the first one's refund would have been made.
		time.Sleep(time.Until(s.packet(id).ExpiresAt))
		order.ExpiresIn = 1
		later := s.sendOrder(order)
		testenv.Eventually(t, "a later packet expires", func() bool { return s.packet(later).State == client.StateExpired })
		s.deliver()
		s.unpaid()

		s.recoverAll()
		testenv.Eventually(t, "the packet ends", func() bool { return s.unpaid()[id] == 0 })
		s.wantTruth()
	})
}

func TestShareThatWasWonAfterTheBackupIsNotGivenAgain(t *testing.T) {
	on(t, harness.Stacks, func(t *testing.T, s *site) {
		id := s.send(5)
		s.wantGrabs(client.Won, id, "bo")
		backup := s.storage.Backup(t)
		s.wantGrabs(client.Won, id, "cy", "di")
		s.restore(backup)
		s.resume()
		s.wantNoWinYet(id, "ed")

		s.recoverAll()
		awaitGauge(t, s.node, "hongbao_doubtful_packets", "0")
		s.wantGrabs(client.AlreadyWon, id, "bo", "cy", "di")
		s.wantGrabs(client.Won, id, "ed", "flo")
		s.wantGrabs(client.SoldOut, id, "gus")
		s.wantTruth()
	})
}

func TestPacketThatWasRefundedAfterTheBackupStaysRefunded(t *testing.T) {
	on(t, harness.Stacks, func(t *testing.T, s *site) {
		id := s.send(5)
		backup := s.storage.Backup(t)
		s.wantGrabs(client.Won, id, "bo")
		s.cancel(id)
		s.restore(backup)
		s.resume()
		s.wantNoWinYet(id, "cy")

		s.recoverAll()
		want(t, "the refund", s.packet(id).RefundedAmount, 400)
		s.wantGrabs(client.AlreadyWon, id, "bo")
		s.wantGrabs(client.Cancelled, id, "cy")
		s.wantTruth()
	})
}

func TestMoneyThatMovedAfterTheBackupEndsInTheTrueBalances(t *testing.T) {
	on(t, harness.Stacks, func(t *testing.T, s *site) {
		deposit := client.Transfer{UserID: "alice", Amount: 1000, Reference: "card", IdempotencyKey: "deposit-1"}
		order := client.SendRequest{SenderID: "alice", Amount: 1000, Count: 1, Message: "恭喜", IdempotencyKey: "send-1"}
		withdrawal := client.Transfer{UserID: "bob", Amount: 900, IdempotencyKey: "withdrawal-1"}
		story := func() (id string) {
			_, err := s.api.Deposit(t.Context(), deposit)
			testenv.Require(t, err)
			id = s.sendOrder(order)
			_, err = s.api.Grab(t.Context(), client.GrabRequest{PacketID: id, UserID: "bob"})
			testenv.Require(t, err)
			s.deliver()
			_, err = s.api.Withdraw(t.Context(), withdrawal)
			testenv.Require(t, err)
			return id
		}
		backup := s.storage.Backup(t)
		id := story()
		s.restore(backup)
		s.recoverAll()
		s.wantTruth()

		want(t, "the packet when every call is repeated", story(), id)
		want(t, "alice's balance", s.balance("alice"), 0)
		want(t, "bob's balance", s.balance("bob"), 100)
		_, err := s.api.Withdraw(t.Context(), client.Transfer{UserID: "alice", Amount: 1000})
		wantStatus(t, "alice withdraws what she sent", err, http.StatusConflict)
	})
}

func TestRestoredBooksSpendNothingUntilResumeAndKeepTheirDoubtAfterIt(t *testing.T) {
	on(t, harness.Stacks, func(t *testing.T, s *site) {
		s.deposit("ann", 1000)
		order := client.SendRequest{SenderID: "ann", Amount: 200, Count: 2, IdempotencyKey: "known"}
		id := s.sendOrder(order)
		s.restore(s.storage.Backup(t))

		_, err := s.once.Withdraw(t.Context(), client.Transfer{UserID: "ann", Amount: 1})
		wantStatus(t, "a withdrawal", err, http.StatusServiceUnavailable)
		_, err = s.once.Send(t.Context(), client.SendRequest{SenderID: "ann", Amount: 100, Count: 1})
		wantStatus(t, "a send", err, http.StatusServiceUnavailable)
		wantRolledBack(t, s.node, id)
		want(t, "a repeated send", s.sendOrder(order), id)
		s.deposit("ann", 5)
		want(t, "ann's balance", s.balance("ann"), 805)

		s.resume()
		awaitGauge(t, s.node, "hongbao_rolled_back", "0")
		awaitGauge(t, s.node, "hongbao_doubtful_packets", "1")
		awaitGauge(t, s.node, "hongbao_frozen_packets", "1")
		s.withdraw("ann", 5)
		want(t, "the state", s.packet(id).State, client.StateFrozen)
		s.wantNoWinYet(id, "bo")
		_, err = s.once.Cancel(t.Context(), id)
		wantStatus(t, "a cancel", err, http.StatusConflict)
		if settle := s.storage.Run(t, "frozen", id, "--settle"); settle.ExitCode() == 0 {
			t.Fatalf("frozen --settle took a packet in doubt:\n%s", settle.Output())
		}
		wantExit(t, s.storage.Run(t, "audit"), 1, id)
		want(t, "ann's balance", s.balance("ann"), 800)

		s.recoverAll()
		s.wantGrabs(client.Won, id, "bo") // the cancel that was refused has left no trace
	})
}

func TestHoldThroughTheSettingsIsOnlyAPause(t *testing.T) {
	on(t, embedded, func(t *testing.T, s *site) {
		s.deposit("ann", 100)
		id := s.send(2)
		_, err := s.api.PutSettings(t.Context(), client.Settings{Held: new(true)})
		testenv.Require(t, err)
		s.wantNoWinYet(id, "bo")
		_, err = s.once.Withdraw(t.Context(), client.Transfer{UserID: "ann", Amount: 100})
		testenv.Require(t, err)

		s.resume()
		s.wantGrabs(client.Won, id, "bo")
		s.wantTruth()
	})
}

func TestNodeOnAnOldDumpHoldsByItselfIfRedisSurvived(t *testing.T) {
	on(t, harness.RedisStacks, func(t *testing.T, s *site) {
		id := s.send(5)
		backup := s.storage.Backup(t)
		for _, winner := range []string{"bo", "cy"} { // the same backup twice, with a recovery between
			s.wantGrabs(client.Won, id, winner)
			s.deliver()
			s.node.Stop()
			s.storage.Restore(t, backup)
			s.node.Restart()

			s.wantNoWinYet(id, "di")
			wantRolledBack(t, s.node, id)
			wantMentions(t, s.node.Stderr(), "ERROR", "went back in time")
			s.recoverAll()
			s.wantTruth()
		}
	})
}

// wantRolledBack waits until the node says that the books went back, and checks that it gives no share of the packet.
func wantRolledBack(t *testing.T, node *harness.Node, id string) {
	t.Helper()
	awaitGauge(t, node, "hongbao_rolled_back", "1")
	awaitGauge(t, node, "hongbao_held", "1")
	testenv.Eventually(t, "the settings say so, and the node is ready", func() bool {
		_, settings := get(t, node, "/v1/settings")
		ready, _ := get(t, node, "/readyz")
		return strings.Contains(settings, `"rolled_back":true`) && ready == http.StatusOK
	})
	_, err := node.Client(client.WithoutRetries()).Grab(t.Context(), client.GrabRequest{PacketID: id, UserID: "eager"})
	wantStatus(t, "a grab", err, http.StatusServiceUnavailable)
}
