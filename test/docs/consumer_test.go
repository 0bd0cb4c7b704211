//go:build unix

package docs

import (
	"fmt"
	"net/url"
	"strconv"
	"testing"
	"time"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

func mysqlDSN(db *url.URL) string { return fmt.Sprintf("%s@tcp(%s)%s", db.User, db.Host, db.Path) }

func TestConsumerStoresEachClaimOnceThroughFailuresAndRepeats(t *testing.T) {
	t.Parallel()
	const metadata = `{"group":"家🧧"}`
	databaseURL, broker := testenv.MariaDBURL(t), testenv.NewRabbitMQ(t)
	address, err := url.Parse(databaseURL)
	testenv.Require(t, err)
	db, err := testenv.OpenSQL(databaseURL)
	testenv.Require(t, err)
	defer db.Close()
	api := harness.Embedded.New(t).Serve(t, "--rabbitmq-url", broker.URL()).Client()
	packet, err := api.Send(t.Context(), client.SendRequest{SenderID: "shop", Amount: 90_000, Count: 300, Funding: client.FundingExternal, Metadata: []byte(metadata)})
	testenv.Require(t, err)

	start := func() *testenv.Process {
		return startExample(t, "claimconsumer", t.TempDir(), "RABBITMQ_URL="+broker.URL(), "MYSQL_DSN="+mysqlDSN(address))
	}
	var wins []client.Result
	grab := func(count int) {
		grabs := make([]client.GrabRequest, count)
		for i := range grabs {
			grabs[i] = client.GrabRequest{PacketID: packet.ID, UserID: "用户" + strconv.Itoa(len(wins)+i)}
		}
		results, err := api.GrabBatch(t.Context(), grabs)
		testenv.Require(t, err)
		wins = append(wins, results...)
	}
	rows := func(where string, args ...any) (count int) {
		_ = db.QueryRow("SELECT COUNT(*) FROM red_packet_claims WHERE "+where, args...).Scan(&count) // 0 until the table exists
		return count
	}
	rename := func(from, to string) {
		_, err := db.Exec("RENAME TABLE " + from + " TO " + to)
		testenv.Require(t, err)
	}

	consumer := start()
	grab(150)
	testenv.Eventually(t, "a claim is stored", func() bool { return rows("TRUE") > 0 })
	consumer.Kill()
	consumer = start()
	testenv.Eventually(t, "the claims are stored after kill -9", func() bool { return rows("TRUE") == len(wins) })

	rename("red_packet_claims", "away")
	grab(100)
	testenv.Eventually(t, "the consumer fails to write", func() bool { return !consumer.Running() })
	rename("away", "red_packet_claims")
	start()
	testenv.Eventually(t, "the claims are stored after a failed write", func() bool { return rows("TRUE") == len(wins) })

	replay(t, api, "rabbitmq")
	grab(1) // it is queued behind the repeats
	testenv.Eventually(t, "the last claim is stored", func() bool { return rows("claim_id = ?", wins[len(wins)-1].ClaimID) == 1 })
	want(t, "rows", rows("TRUE"), len(wins))
	var events int
	testenv.Require(t, db.QueryRow("SELECT COUNT(*) FROM red_packet_events").Scan(&events))
	want(t, "raw events, with the packet's creation", events, len(wins)+1)
	for _, win := range wins {
		want(t, "rows of "+win.ClaimID, rows("claim_id = ? AND user_id = ? AND amount = ? AND BINARY metadata = ?", win.ClaimID, win.UserID, win.Amount, metadata), 1)
	}
}

// replay has a sink accept every event twice.
func replay(t *testing.T, api *client.Client, sink string) {
	t.Helper()
	drained := func() bool {
		sinks, err := api.Sinks(t.Context())
		testenv.Require(t, err)
		return sinks[0].Backlog == 0
	}
	testenv.Eventually(t, "the sink has every event", drained)
	_, err := api.ReplaySink(t.Context(), sink, time.Now().Add(-time.Hour))
	testenv.Require(t, err)
	testenv.Eventually(t, "the sink has every event again", drained)
}
