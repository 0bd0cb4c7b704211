package e2e

import (
	"database/sql"
	"net/http"
	"testing"

	"hongbao/client"
	"hongbao/test/harness"
)

// holdWallets keeps every node from writing wins to wallets, until the transaction ends.
func (s *server) holdWallets() *sql.Tx {
	s.t.Helper()
	lock, err := s.storage.Ledger(s.t).BeginTx(s.t.Context(), nil)
	s.must(err)
	_, err = lock.ExecContext(s.t.Context(), "UPDATE hb_buckets SET written = written")
	s.must(err)
	return lock
}

// awaitUnwritten waits until the journal is empty, and exactly so many wins wait for their wallets.
func (s *server) awaitUnwritten(want int) {
	s.t.Helper()
	s.awaitMetric("hongbao_journal_wins", zero)
	s.awaitMetric("hongbao_unwritten_wins", func(wins float64) bool { return wins == float64(want) })
}

func TestTablesHaveEveryWinOnceNoneIsUnwritten(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		nodes := s.nodes()
		nodes[0].grabBatch(s.send(client.SendRequest{SenderID: "ann", Amount: 900, Count: 9}).ID, users(9))

		nodes[1].awaitMetric("hongbao_unwritten_wins", zero)

		for _, sum := range []string{"SELECT SUM(amount) FROM hb_claims", "SELECT SUM(balance) FROM hb_wallets"} {
			var got int64
			s.must(s.storage.Ledger(t).QueryRowContext(t.Context(), sum).Scan(&got))
			if got != 900 {
				t.Errorf("%s gives %d, want 900", sum, got)
			}
		}
	})
}

func TestBacklogIsBoundedOverAllPacketsAndNodes(t *testing.T) {
	on(t, harness.RedisStacks, func(t *testing.T, s *server) {
		nodes, order := s.nodes(), client.SendRequest{SenderID: "ann", Amount: 900, Count: 9, Split: "equal"}
		grabbed, untouched := []string{s.send(order).ID, s.send(order).ID}, s.send(order).ID
		lock := s.holdWallets()
		for i, node := range nodes {
			node.grabBatch(grabbed[i], users(5))
			node.awaitUnwritten(5 * (i + 1))
		}

		for _, node := range nodes {
			node.awaitUnwritten(10)
			_, err := node.api.Grab(t.Context(), client.GrabRequest{PacketID: untouched, UserID: "bo"})
			wantRefusal(t, err, http.StatusServiceUnavailable, client.CodeUnavailable)
			node.wantBalance("user-0", 200)
		}

		s.must(lock.Rollback())
		s.awaitUnwritten(0)
		s.wantGrab(untouched, "bo", client.Won)
	}, "--max-backlog", "10")
}
