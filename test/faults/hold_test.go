//go:build linux

package faults

import (
	"encoding/json"
	"net/http"
	"sync"
	"testing"
	"time"

	"hongbao/internal/testenv"
	"hongbao/test/faults/witness"
)

// holds reads the setting held from a node, which may be in no state to answer.
func (n *node) holds() (held, answered bool) {
	status, body := n.get("/v1/settings", proofWait)
	var settings struct{ Held *bool }
	if status != http.StatusOK || json.Unmarshal([]byte(body), &settings) != nil || settings.Held == nil {
		return false, false
	}
	return *settings.Held, true
}

// watchForHolds asks each node until the test ends, since a later fault could wipe out a hold.
func (s *site) watchForHolds(t *testing.T) {
	var watchers sync.WaitGroup
	t.Cleanup(watchers.Wait)
	for _, n := range s.nodes {
		watchers.Go(func() {
			for t.Context().Err() == nil {
				if held, _ := n.holds(); held {
					s.sawHold.Store(true)
				}
				time.Sleep(200 * time.Millisecond)
			}
		})
	}
}

func (s *site) requireNoHoldSeen(t *testing.T) {
	t.Helper()
	if s.sawHold.Load() {
		t.Fatal("a node holds, though the database should have lost nothing")
	}
}

// requireNoHold needs every node to be up.
func (s *site) requireNoHold(t *testing.T) {
	t.Helper()
	for _, n := range s.nodes {
		testenv.Eventually(t, n.url+" tells whether it holds", func() bool {
			held, answered := n.holds()
			if held {
				s.sawHold.Store(true)
			}
			return answered
		})
	}
	s.requireNoHoldSeen(t)
}

func (s *site) awaitHold(t *testing.T) {
	t.Helper()
	for _, n := range s.nodes {
		testenv.Eventually(t, n.url+" holds", func() bool {
			held, _ := n.holds()
			return held
		})
	}
	testenv.Eventually(t, "the watch sees the hold", s.sawHold.Load)
}

func TestAsynchronousFailoverHoldsOnlyIfItLosesCommits(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]startReplicated{
		"MariaDB": testenv.NewReplicatedMariaDB, "PostgreSQL": testenv.NewReplicatedPostgres,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := topology{setUp: replicated(start, testenv.Asynchronous)}.open(t, stockBuild, pickSeed(t))
			restarted := s.nodes[0]

			s.replicas.SwitchOver(t)
			restarted.kill(t)
			restarted.start(t)
			s.awaitWins(t)
			s.requireNoHold(t)

			s.replicas.Lag(t)
			s.awaitWins(t)
			restarted.kill(t)
			s.replicas.FailOver(t)
			restarted.start(t)
			s.awaitHold(t)

			s.crowd.Abandon()
			if s.crowd.Contradicted(witness.PaidTwice) {
				t.Error("a share was answered to two users before the hold")
			}
		})
	}
}
