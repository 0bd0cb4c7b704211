//go:build unix

package recovery

import (
	"net/http"
	"sync"
	"syscall"
	"testing"
	"time"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

// onReplicated runs test against a new site whose database has an asynchronous replica.
func onReplicated(t *testing.T, test func(*testing.T, *site, *testenv.ReplicatedSQL)) {
	t.Helper()
	t.Parallel()
	for name, start := range map[string]func(testing.TB, testenv.Replication) *testenv.ReplicatedSQL{
		"mariadb": testenv.NewReplicatedMariaDB, "postgres": testenv.NewReplicatedPostgres,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			database := start(t, testenv.Asynchronous)
			storage := &harness.Storage{DataDir: t.TempDir(), DatabaseURL: database.URL(), Redis: testenv.NewRedis(t)}
			test(t, newSite(t, storage), database)
		})
	}
}

func TestFailoverUnderLoadHoldsEveryNodeAndIsRecoveredAndSoIsASecond(t *testing.T) {
	onReplicated(t, func(t *testing.T, s *site, database *testenv.ReplicatedSQL) {
		second := s.startNode()
		hot := s.sendHot()
		for range 2 {
			toEmpty, toCancel := s.sendSmall()
			database.CatchUp(t)
			stopCrowd := s.startCrowd(hot, s.once, s.clientOf(second, client.WithoutRetries()))
			s.awaitWins(hot)
			database.Lag(t)
			s.awaitWins(hot)
			s.tradeOn(toEmpty, toCancel)
			database.FailOver(t)

			wantRolledBack(t, s.node, hot[0].ID)
			wantRolledBack(t, second, hot[0].ID)
			stopCrowd()
			wantMentions(t, s.node.Stderr()+second.Stderr(), "ERROR", "went back in time")
			latecomer := s.startNode()
			wantRolledBack(t, latecomer, hot[0].ID)
			latecomer.Stop()

			s.recoverInSteps(hot)
		}
		s.finish(hot)
	})
}

func TestQuietFailoverGivesNoWinAndRefusesOldCursors(t *testing.T) {
	onReplicated(t, func(t *testing.T, s *site, database *testenv.ReplicatedSQL) {
		id := s.send(5)
		s.wantGrabs(client.Won, id, "bo")
		database.CatchUp(t)
		database.Lag(t)
		s.wantGrabs(client.Won, id, "cy", "di")
		s.deliver()
		feed, err := s.api.Events(t.Context(), time.Time{}, client.Page{})
		testenv.Require(t, err)
		s.storage.TellRedis(t, "FLUSHALL") // which leaves only the node's own memory
		database.FailOver(t)

		testenv.Eventually(t, "the node holds", func() bool {
			s.wantNoWinYet(id, "ed")
			settings, err := s.once.Settings(t.Context())
			return err == nil && *settings.Held
		})
		wantRolledBack(t, s.node, id)
		// The node also remembers how far it answered, so it shows that the last win is missing.
		wantExit(t, s.recover(without(s.evidence(), `"di"`), "--complete"), 1, unreconciled, id)
		s.recoverAll()
		s.wantGrabs(client.Won, id, "ed", "flo")
		s.wantGrabs(client.SoldOut, id, "gus")
		s.wantTruth()

		_, err = s.api.Events(t.Context(), time.Time{}, client.Page{Cursor: feed.ResumeCursor})
		wantStatus(t, "a cursor from before, in a feed that has grown past it", err, http.StatusConflict)
	})
}

func TestNodeThatSleptThroughAFailoverHoldsThoughOthersWroteOn(t *testing.T) {
	onReplicated(t, func(t *testing.T, s *site, database *testenv.ReplicatedSQL) {
		id := s.send(5)
		database.CatchUp(t)
		database.Lag(t)
		s.wantGrabs(client.Won, id, "bo")
		s.deliver()
		s.node.Signal(syscall.SIGSTOP)
		s.storage.TellRedis(t, "FLUSHALL")
		database.FailOver(t)

		// This node cannot know, and its writes carry any counter past the sleeper's.
		unaware := s.clientOf(s.startNode())
		for range 100 {
			_, err := unaware.Deposit(t.Context(), client.Transfer{UserID: "ann", Amount: 1})
			testenv.Require(t, err)
		}

		// These are under way while the node notices and holds, and must not get through once it has.
		var latecomers sync.WaitGroup
		for i := range 40 {
			latecomers.Go(func() {
				time.Sleep(time.Duration(i) * 5 * time.Millisecond)
				if result, err := s.once.Grab(t.Context(), client.GrabRequest{PacketID: id, UserID: "cy"}); err == nil {
					t.Errorf("a grab was answered with %s", result.Outcome)
				}
			})
			latecomers.Go(func() {
				time.Sleep(time.Duration(i) * 5 * time.Millisecond)
				if _, err := s.once.Withdraw(t.Context(), client.Transfer{UserID: "ann", Amount: 1}); err == nil {
					t.Error("a withdrawal was paid")
				}
			})
		}
		s.node.Signal(syscall.SIGCONT)
		latecomers.Wait()

		wantRolledBack(t, s.node, id)
		s.recoverAll()
		s.wantTruth()
	})
}
