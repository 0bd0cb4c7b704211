package e2e

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hongbao/client"
	"hongbao/internal/packet"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

func withArgs(command harness.Command, args ...string) harness.Command {
	command.Args = append(command.Args, args...)
	return command
}

func wantMentions(t *testing.T, text string, mentions ...string) {
	t.Helper()
	for _, mention := range mentions {
		if !strings.Contains(text, mention) {
			t.Errorf("%q is not in:\n%s", mention, text)
		}
	}
}

// release ends the doubt about the packets, as an operator does who says that nothing was lost.
func release(t *testing.T, storage *harness.Storage) {
	t.Helper()
	storage.Operate(t, "recover", "-", "--complete", "--release-gaps")
}

// serveHeld checks that restored books give neither a win nor the refund that "waiter" is due, until they are resumed.
func serveHeld(t *testing.T, storage *harness.Storage, openID string) *server {
	t.Helper()
	release(t, storage)
	storage.AlterLedger(t, "UPDATE hb_progress SET due_at = 1 WHERE packet_no IN (SELECT packet_no FROM hb_packets WHERE sender_id = 'waiter')")
	s := newServer(t, storage, storage.Serve(t))
	s.wantProblem(s.raw("POST /v1/packets/"+openID+"/grab", `{"user_id":"eager"}`), http.StatusServiceUnavailable, client.CodeUnavailable, "held")
	s.wantProblem(s.raw("POST /v1/packets/"+openID+"/cancel", ""), http.StatusServiceUnavailable, client.CodeUnavailable, "held")
	s.wantMetric("hongbao_held", 1)
	time.Sleep(time.Second) // five sweeps, which leave no sign of having done nothing
	s.wantBalance("waiter", 0)

	storage.Operate(t, "resume")
	testenv.Eventually(t, "the refund is made", func() bool { return s.wallet("waiter", "").Balance.Sign() > 0 })
	return s
}

func TestBackupUnderLoadRestoresEveryEarlierWinOnHold(t *testing.T) {
	onOneStack(t, func(t *testing.T, s *server) {
		const count = 20_000
		s.send(client.SendRequest{SenderID: "waiter", Amount: 50, Count: 2})
		id, file := s.send(client.SendRequest{SenderID: "ann", Amount: 100 * count, Count: count}).ID, filepath.Join(t.TempDir(), "books.zip")
		crowd := s.newCrowd(id)
		crowd.admit(4 * usersPerRound)
		crowd.mu.Lock()
		earlier := slices.Clone(crowd.answers)
		crowd.mu.Unlock()
		backup := withArgs(s.storage.Command("backup"), file).Start(t)
		for backup.Running() && crowd.admitted < count-1 {
			crowd.admit(1)
		}
		if crowd.finish(); backup.Wait() != 0 {
			t.Fatal(backup.Output())
		}

		storage := harness.Embedded.New(t)
		storage.Operate(t, "restore", file)
		wantFailure(t, withArgs(storage.Command("restore"), file).Run(t), "already")
		wantFailure(t, withArgs(s.storage.Command("backup"), file).Run(t), "exists already")

		restored := serveHeld(t, storage, id)
		for _, win := range earlier {
			if again := restored.wantGrab(id, win.UserID, client.AlreadyWon); again.ClaimID != win.ClaimID || again.Amount != win.Amount {
				t.Errorf("%+v became %+v", win, again)
			}
		}
		restored.wantGrab(id, "eager", client.Won)
		restored.cancel(id)
		storage.CheckBooks(t)
	})
}

func TestHoldAfterReloadingADumpVoidsWhatRedisRemembers(t *testing.T) {
	on(t, harness.RedisStacks, func(t *testing.T, s *server) {
		s.send(client.SendRequest{SenderID: "waiter", Amount: 50, Count: 2})
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 300, Count: 3}).ID
		kept := s.wantGrab(id, "bo", client.Won)
		storage, dump := s.storage, s.storage.Backup(t)
		s.wantGrab(id, "cy", client.Won)
		s.Stop()

		storage.Restore(t, dump)
		storage.Operate(t, "hold")
		restored := serveHeld(t, storage, id)
		restored.wantLedgerMatches(id, []client.Result{
			kept, restored.wantGrab(id, "bo", client.AlreadyWon), restored.wantGrab(id, "di", client.Won), restored.wantGrab(id, "cy", client.Won),
		})
	})
}

func TestHoldMakesARunningNodeLoadItsPoolsFromTheBooks(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 300, Count: 3, Split: "equal"}).ID
		s.wantGrab(id, "bo", client.Won)
		// The books and the node's pool now disagree on the second slot, as they may after a restore.
		s.storage.ForgeWins(t, id, packet.Win{Claimant: packet.Claimant{User: "cy"}, Slot: 1, Amount: 100, AtUs: time.Now().UnixMicro()})

		s.storage.Operate(t, "hold")
		release(t, s.storage)
		s.set(client.Settings{Held: new(false)})
		s.wantLedgerMatches(id, []client.Result{
			s.wantGrab(id, "di", client.Won), s.wantGrab(id, "cy", client.AlreadyWon), s.wantGrab(id, "bo", client.AlreadyWon),
		})
	})
}

func TestFrozenPacketIsListedShownAndSettled(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		nodes := s.nodes()
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 500, Count: 5, Split: "equal"}).ID
		nodes[1].wantGrab(id, "bo", client.Won)
		s.wantBalance("bo", 100)
		forged := func(user string, slot int) packet.Win {
			return packet.Win{Claimant: packet.Claimant{User: user}, Slot: slot, Amount: 100, AtUs: time.Now().UnixMicro()}
		}
		s.storage.ForgeWins(t, id, forged("cy", 0), forged("di", 1))
		testenv.Eventually(t, "the packet freezes", func() bool { return s.packet(id).State == client.StateFrozen })
		s.awaitMetric("hongbao_journal_wins", zero) // it is sealed by then
		s.wantMetric("hongbao_frozen_packets", 1)
		for _, node := range nodes {
			node.wantStatus(node.raw("POST /v1/packets/"+id+"/grab", `{"user_id":"ed"}`), http.StatusServiceUnavailable)
		}

		wantMentions(t, s.storage.Operate(t, "frozen"), id, "holds 400", "1 frozen")
		wantMentions(t, s.storage.Operate(t, "frozen", id), `"cy" was told of 100`, `held by "bo"`, "pay 1 other", "refund 300")
		if audit := s.storage.Command("audit").Run(t); audit.ExitCode() != 1 {
			t.Errorf("the audit exited with %d", audit.ExitCode())
		}
		wantMentions(t, s.storage.Operate(t, "frozen", id, "--settle"), "Paid 1 wins and refunded 300")
		wantFailure(t, withArgs(s.storage.Command("frozen"), id, "--settle").Run(t), "not a frozen packet")

		for user, balance := range map[string]int64{"ann": 300, "bo": 100, "cy": 0, "di": 100} {
			s.wantBalance(user, balance)
		}
		for _, node := range nodes {
			testenv.Eventually(t, "the node answers again", func() bool {
				return node.raw("POST /v1/packets/"+id+"/grab", `{"user_id":"ed"}`).status == http.StatusOK
			})
			node.wantGrab(id, "cy", client.Cancelled)
			node.wantGrab(id, "di", client.AlreadyWon)
			node.wantMetric("hongbao_frozen_packets", 0)
		}
	})
}
