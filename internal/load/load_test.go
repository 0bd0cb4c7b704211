package load

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"hongbao/client"
)

const testGrabs = 200

func parseFlags(t *testing.T, args ...string) Options {
	t.Helper()
	var opts Options
	base := []string{"--connections=4", "--duration=1m", "--max-grabs=200", "--batch-size=30"}
	if _, err := kong.Must(&opts).Parse(append(base, args...)); err != nil {
		t.Fatal(err)
	}
	return opts
}

func measure(t *testing.T, server *fakeServer, args ...string) (Report, error) {
	t.Helper()
	return Measure(t.Context(), parseFlags(t, append(args, "--url="+server.start(t))...), func(Stage) {})
}

func TestEveryWorkloadPassesOnHonestBooks(t *testing.T) {
	const chatWins = testGrabs - 2*(testGrabs/chatMembers)
	for workload, wins := range map[string]int{
		Hot: testGrabs, Batch: testGrabs, Small: testGrabs, Chat: chatWins, SoldOut: 0,
	} {
		t.Run(workload, func(t *testing.T) {
			server := &fakeServer{}
			r, err := measure(t, server, "--workload="+workload, "--ids=chinese", "--senders=5")
			if err != nil || !r.Checked || r.Wins != wins || r.Settled != wins || r.Refusals != testGrabs-wins || r.Errors != 0 {
				t.Fatalf("got %v and\n%s", err, r)
			}
			for sender, balance := range server.balances {
				if balance != 0 {
					t.Errorf("%s was left with %d", sender, balance)
				}
			}
		})
	}
}

func TestClockRunsUntilEveryWinIsWritten(t *testing.T) {
	server := &fakeServer{}
	server.unwritten.Store(3)
	r, err := measure(t, server)
	if err != nil || r.SettledAfter < r.Elapsed+2*scrapeInterval {
		t.Fatalf("got %v and\n%s", err, r)
	}
}

func TestChatCountsAReadThatMissesTheReadersWin(t *testing.T) {
	server := &fakeServer{tamper: func([]client.Claim) []client.Claim { return nil }}
	r, _ := measure(t, server, "--workload=chat", "--senders=5", "--max-grabs=1")
	if r.Errors != 1 || !strings.Contains(r.FirstError.Error(), "not among its claims") {
		t.Fatalf("got\n%s", r)
	}
}

func TestEmptiedHotPacketIsReplaced(t *testing.T) {
	r, err := measure(t, &fakeServer{}, "--shares=20")
	if err != nil || r.Packets < 2 || r.Wins < 100 || r.Refusals == 0 || r.Wins+r.Refusals != testGrabs {
		t.Fatalf("got %v and\n%s", err, r)
	}
}

func TestCheckCatchesBooksThatDisagreeWithTheAnswers(t *testing.T) {
	type claims = []client.Claim
	for name, c := range map[string]struct {
		server *fakeServer
		want   string
	}{
		"lost win":      {&fakeServer{tamper: func(c claims) claims { return slices.Delete(c, 7, 8) }}, "in slot 7"},
		"other user":    {&fakeServer{tamper: func(c claims) claims { c[8].UserID = "x"; return c }}, "in slot 8"},
		"other amount":  {&fakeServer{tamper: func(c claims) claims { c[9].Amount++; return c }}, "in slot 9"},
		"paid twice":    {&fakeServer{tamper: func(c claims) claims { return append(c, c[0]) }}, "but lists 202"},
		"slot reused":   {&fakeServer{everyThirdWin: func(r *client.Result) { r.ClaimID = "p-0-1" }}, "in slot 1 "},
		"untold claim":  {&fakeServer{everyThirdWin: func(r *client.Result) { r.Outcome = client.SoldOut }}, "nobody was told"},
		"sender robbed": {&fakeServer{fee: 1}, "the senders paid"},
	} {
		t.Run(name, func(t *testing.T) {
			r, err := measure(t, c.server)
			if err == nil || r.Checked || !strings.Contains(err.Error(), c.want) {
				t.Fatalf("got %v, want an error with %q", err, c.want)
			}
		})
	}
}

func TestUnknownOutcomeIsAnErrorThatMayHaveWon(t *testing.T) {
	server := &fakeServer{everyThirdWin: func(r *client.Result) { r.Outcome = client.Unavailable }}
	r, err := measure(t, server, "--workload=batch")
	if err != nil || r.Errors == 0 || r.Wins+r.Errors != testGrabs || r.Settled != testGrabs {
		t.Fatalf("got %v and\n%s", err, r)
	}
}

func TestRunWarnsThenStopsAtItsDuration(t *testing.T) {
	opts := parseFlags(t, "--duration=100ms", "--max-grabs=1000000000", "--url="+(&fakeServer{}).start(t))
	var stdout, stderr strings.Builder
	began := time.Now()
	if err := Run(t.Context(), opts, &stdout, &stderr); err != nil || time.Since(began) > 10*time.Second {
		t.Fatalf("got %v after %s", err, time.Since(began))
	}
	if !strings.Contains(stderr.String(), "real rows") || !strings.Contains(stdout.String(), "totals match") {
		t.Errorf("stderr:\n%s\nstdout:\n%s", &stderr, &stdout)
	}
}

func TestBadFlagIsNamed(t *testing.T) {
	for flag, value := range map[string]string{"--url": "localhost", "--batch-size": "1001", "--duration": "0s"} {
		err := Run(t.Context(), parseFlags(t, flag+"="+value), io.Discard, io.Discard)
		if err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%s=%s: got %v", flag, value, err)
		}
	}
}

func TestUserIDsAreDistinctAndWellShaped(t *testing.T) {
	for name, pattern := range map[string]string{
		"10-digit": `\d{10}`, "19-digit": `\d{19}`, "sequential": `\d{10}`, "chinese": `\p{Han}{3}`,
		"uuid": `[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}`,
	} {
		shape, seen := regexp.MustCompile("^"+pattern+"$"), map[string]bool{}
		for user := range uint32(20_000) {
			id := string(idShapes[name](nil, user))
			if seen[id] || !shape.MatchString(id) {
				t.Fatalf("%s: user %d has the repeated or misshapen id %q", name, user, id)
			}
			seen[id] = true
		}
	}
}

func TestScanningAResultAllocatesNothing(t *testing.T) {
	answer := []byte(`{"outcome":"won","packet_id":"a-b","user_id":"7","claim_id":"a-b-12","amount":5,"remaining_count":3}`)
	var got result
	allocations := testing.AllocsPerRun(10, func() { got, _, _ = scanResult(answer) })
	if allocations != 0 || got.slot != 12 || got.amount != 5 {
		t.Errorf("got %+v with %v allocations", got, allocations)
	}
}
