package e2e

import (
	"regexp"
	"testing"

	"hongbao/client"
	"hongbao/test/harness"
)

// The bench holds each answer against the ledger itself, and fails if they differ.
func TestBenchCrowdPlaysARainOnBothPools(t *testing.T) {
	on(t, []harness.Stack{harness.Embedded, harness.RedisMariaDB}, func(t *testing.T, s *server) {
		bench := harness.Command{
			Args: []string{"bench", "--url", s.URL, "--workload", "rain", "--users", "2000", "--duration", "5s", "--connections", "32"},
			Env:  s.Command.Env, // the key, and the secret with which it signs user tokens
		}.Run(t)
		if bench.ExitCode() != 0 {
			t.Fatalf("bench exited with %d:\n%s", bench.ExitCode(), bench.Output())
		}
		rains, err := s.api.Rains(t.Context(), client.Filter{}, client.Page{})
		if s.must(err); len(rains.Items) != 1 {
			t.Fatalf("got %+v", rains)
		}
		if rain := rains.Items[0]; rain.ClaimedCount == 0 || rain.ClaimedAmount+rain.RefundedAmount != rain.Amount {
			t.Errorf("got %+v after:\n%s", rain, bench.Output())
		}
	}, "--trusted-proxies", "127.0.0.1")
}

func TestBenchChatsOnBothPools(t *testing.T) {
	on(t, []harness.Stack{harness.Embedded, harness.RedisMariaDB}, func(t *testing.T, s *server) {
		bench := harness.Command{
			Args: []string{
				"bench", "--url", s.URL, "--workload", "chat", "--senders", "4", "--connections", "4",
				"--max-grabs", "240", "--duration", "1m",
			},
			Env: s.Command.Env,
		}.Run(t)
		// A read that misses the reader's own win counts as an error.
		want := regexp.MustCompile(`(?s)Settled wins +200 .*Errors +0\n.*Read latency.*Send latency.*totals match`)
		if bench.ExitCode() != 0 || !want.MatchString(bench.Output()) {
			t.Errorf("bench exited with %d:\n%s", bench.ExitCode(), bench.Output())
		}
	})
}
