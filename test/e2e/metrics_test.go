package e2e

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

// metric is the value of a series, or -1 if it is not exposed.
func (s *server) metric(series string) float64 {
	s.t.Helper()
	for line := range strings.Lines(s.raw("GET /metrics", "").body) {
		if text, found := strings.CutPrefix(line, series+" "); found {
			value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			s.must(err)
			return value
		}
	}
	return -1
}

func (s *server) awaitMetric(series string, holds func(float64) bool) {
	s.t.Helper()
	testenv.Eventually(s.t, series+" is as expected", func() bool { return holds(s.metric(series)) })
}

func (s *server) wantMetric(series string, want float64) {
	s.t.Helper()
	if got := s.metric(series); got != want {
		s.t.Errorf("%s is %v, want %v", series, got, want)
	}
}

func positive(value float64) bool { return value > 0 }
func zero(value float64) bool     { return value == 0 }

func TestMetricsNeedTheKeyAndCountWhatHappened(t *testing.T) {
	onEachStack(t, func(_ *testing.T, s *server) {
		s.wantStatus(s.raw("GET /metrics", "", "Authorization", ""), http.StatusUnauthorized)
		s.wantStatus(s.raw("GET /metrics", "", "Authorization", "Bearer "+s.token("bo")), http.StatusForbidden)
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 300, Count: 3}).ID
		s.wantGrab(id, "bo", client.Won)
		s.wantGrab(id, "bo", client.AlreadyWon)
		s.grabBatch(id, users(6))

		for series, want := range map[string]float64{
			`hongbao_grabs_total{outcome="won"}`: 3, `hongbao_grabs_total{outcome="already_won"}`: 1, `hongbao_grabs_total{outcome="sold_out"}`: 4,
			`hongbao_errors_total{code="unauthorized"}`: 1, `hongbao_request_seconds_count{operation="grabPacket"}`: 2,
			"hongbao_pool_reloads_total": 0, "hongbao_frozen_packets": 0, "hongbao_held": 0,
		} {
			s.wantMetric(series, want)
		}
		s.awaitMetric("hongbao_batch_grabs_sum", func(grabs float64) bool { return grabs >= 7 })
		s.awaitMetric(`hongbao_request_seconds_sum{operation="grabPacket"}`, positive)
	})
}

func TestMetricsShowWinsThatWaitForSettlement(t *testing.T) {
	on(t, harness.RedisStacks, func(t *testing.T, s *server) {
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 900, Count: 9}).ID
		lock, err := s.storage.Ledger(t).BeginTx(t.Context(), nil)
		s.must(err)
		_, err = lock.ExecContext(t.Context(), "UPDATE hb_progress SET claimed_count = claimed_count")
		s.must(err)
		s.grabBatch(id, users(4))
		s.wantMetric("hongbao_journal_wins", 4)
		s.awaitMetric("hongbao_journal_age_seconds", func(age float64) bool { return age > 0.1 && age < testenv.Patience.Seconds() })

		s.must(lock.Rollback())
		s.awaitMetric("hongbao_journal_wins", zero)
		s.wantMetric("hongbao_journal_age_seconds", 0)
	})
}

func TestAlertRulesNameOnlyWhatIsExposed(t *testing.T) {
	private := "127.0.0.1:" + harness.Port(t)
	on(t, []harness.Stack{harness.Embedded}, func(t *testing.T, s *server) {
		s.set(client.Settings{Grabbing: new(false)})
		s.raw("POST /v1/packets/"+s.send(client.SendRequest{SenderID: "ann", Amount: 1, Count: 1}).ID+"/grab", `{"user_id":"bo"}`)
		exposed := s.at("http://"+private).raw("GET /metrics", "", "Authorization", "").body

		named := regexp.MustCompile(`(hongbao_\w+)(?:\{(\w+)=~?"([^"]+)"\})?`).FindAllStringSubmatch(s.readFile(harness.Source(t, "deploy/alerts.yml")), -1)
		if len(named) == 0 {
			t.Fatal("the rules name no metric")
		}
		for _, match := range named {
			for value := range strings.SplitSeq(match[3], "|") {
				series := `(?m)^` + match[1] + `[ {]`
				if value != "" {
					series += match[2] + `="` + value + `"`
				}
				if !regexp.MustCompile(series).MatchString(exposed) {
					t.Errorf("nothing matches %s", series)
				}
			}
		}
	}, "--metrics-listen", private, "--webhook-url", "http://"+private+"/hook", "--webhook-secret", "whsec_c2VjcmV0")
}

func (s *server) awaitReadiness(status int, mention string) {
	s.t.Helper()
	testenv.Eventually(s.t, "/readyz says "+mention, func() bool {
		answer := s.raw("GET /readyz", "", "Authorization", "")
		return answer.status == status && strings.Contains(answer.body, mention)
	})
}

func TestNodeStaysReadyWhileOnlyRedisIsDown(t *testing.T) {
	onRedis(t, func(_ *testing.T, s *server) {
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 2}).ID
		s.wantMetric(`hongbao_breaker_open{store="redis"}`, 0)
		s.storage.Redis.Kill()

		s.awaitReadiness(http.StatusOK, `"degraded"`)
		s.wantMetric(`hongbao_store_up{store="redis"}`, 0)
		s.awaitMetric(`hongbao_breaker_open{store="redis"}`, func(open float64) bool {
			s.raw("POST /v1/packets/"+id+"/grab", `{"user_id":"bo"}`)
			return open == 1
		})
		s.cancel(id)
		s.wantBalance("ann", 100)

		s.must(s.storage.Redis.Restart())
		s.awaitReadiness(http.StatusOK, `"ok"`)
	})
}

func TestNodeIsNotReadyWhileItsDatabaseIsDown(t *testing.T) {
	t.Parallel()
	storage := &harness.Storage{DataDir: t.TempDir()}
	database := storage.OwnDatabase(t, testenv.StartPostgres)
	s := newServer(t, storage, storage.Serve(t))
	database.Kill()

	s.awaitReadiness(http.StatusServiceUnavailable, "database")
	s.wantStatus(s.raw("GET /healthz", ""), http.StatusOK)
	s.awaitMetric(`hongbao_store_up{store="journal"}`, zero)
	s.wantMetric("hongbao_journal_wins", -1)

	s.must(database.Restart())
	s.awaitReadiness(http.StatusOK, `"ok"`)
}

func TestDrainingNodeIsNotReadyButStillServes(t *testing.T) {
	on(t, []harness.Stack{harness.Embedded}, func(_ *testing.T, s *server) {
		s.Signal(syscall.SIGTERM)
		s.awaitReadiness(http.StatusServiceUnavailable, "shutting down")
		s.wantGrab(s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 1}).ID, "bo", client.Won)
	}, "--drain-delay", "10m")
}
