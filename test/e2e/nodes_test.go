package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

// wantPacketsToWork grabs packets through two nodes, and leaves the first packets open and the last to expire.
func wantPacketsToWork(t *testing.T, storage *harness.Storage, open int, flags ...string) {
	t.Helper()
	a, b := newServer(t, storage, storage.Serve(t, flags...)), newServer(t, storage, storage.Serve(t, flags...))
	var won int64
	for range open {
		id := a.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 2}).ID
		won += a.wantGrab(id, "bo", client.Won).Amount
		b.wantGrab(id, "bo", client.AlreadyWon)
	}
	brief := a.send(client.SendRequest{SenderID: "cy", Amount: 70, Count: 2, ExpiresIn: 1}).ID
	refund := 70 - b.grab(brief, "di").Amount
	testenv.Eventually(t, "the packet is refunded", func() bool { return b.packet(brief).RefundedAmount == refund })
	a.wantBalance("cy", refund)
	b.wantBalance("bo", won)
	storage.CheckBooks(t)
}

func keysOf(t *testing.T, redis *testenv.Redis, pattern string) []any {
	t.Helper()
	reply, err := redis.Do("KEYS", pattern)
	testenv.Require(t, err)
	keys, _ := reply.([]any)
	return keys
}

func TestPacketsWorkOnSentinel(t *testing.T) {
	t.Parallel()
	storage, group := harness.RedisMariaDB.New(t), testenv.NewSentinel(t).Steady(t)
	url := grant(t, namedRights(t, storage), group.URL(), group.Servers...)
	wantPacketsToWork(t, storage, 3, "--redis-url", url)
	if keys := keysOf(t, group.Servers[0], "hongbao:*:pool:*"); len(keys) < 3 {
		t.Errorf("the master holds %v", keys)
	}
	wantNoDenials(t, group.Servers...)
}

func TestPacketsSpreadOverTheShardsOfACluster(t *testing.T) {
	t.Parallel()
	storage, cluster := harness.RedisMariaDB.New(t), testenv.NewCluster(t).Steady(t)
	var servers []*testenv.Redis
	for _, shard := range cluster.Shards {
		servers = append(servers, shard[:]...)
	}
	url := grant(t, namedRights(t, storage), cluster.URL(), servers...)
	wantPacketsToWork(t, storage, 45, "--redis-url", url)
	for i, shard := range cluster.Shards {
		if len(keysOf(t, shard[0], "hongbao:*:pool:*")) == 0 {
			t.Errorf("shard %d holds no pool", i)
		}
	}

	s := newServer(t, storage, storage.Serve(t, "--redis-url", url))
	open, err := s.api.Packets(t.Context(), client.Filter{State: client.StateOpen}, client.Page{Limit: 100})
	s.must(err)
	var grabs []client.GrabRequest
	for _, packet := range open.Items {
		grabs = append(grabs, client.GrabRequest{PacketID: packet.ID, UserID: "ed"})
	}
	s.wantBatch(grabs, slices.Repeat([]string{client.Won}, 45)...)
	wantNoDenials(t, servers...)
}

func TestTwoNodesWithoutRedisStayCorrectAndSayWhatIsWrong(t *testing.T) {
	harness.Each(t, harness.RedisStacks, func(t *testing.T, storage *harness.Storage) {
		storage.Redis = nil
		a, b := newServer(t, storage, storage.Serve(t)), newServer(t, storage, storage.Serve(t))
		id := a.send(client.SendRequest{SenderID: "ann", Amount: 10_000, Count: 100}).ID
		crowds := []*crowd{a.newCrowd(id), b.newCrowd(id)}
		for i := range 3 { // the same users, on each node in turn
			crowds[i%2].admit(2 * crowdConnections)
		}
		answers := append(crowds[0].finish(), crowds[1].finish()...)

		b.cancel(id)
		a.wantLedgerMatches(id, answers)
		if log := a.Stderr() + b.Stderr(); !strings.Contains(log, "another node uses this database") {
			t.Errorf("no warning is in:\n%s", log)
		}
		storage.CheckBooks(t)
	})
}

func TestFlushUnderThreeNodesCausesNoReloadStorm(t *testing.T) {
	on(t, harness.RedisStacks, func(t *testing.T, s *server) {
		const earlyHolders, late = 10_000, 3 * usersPerRound
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 1_000_000, Count: 2 * earlyHolders}).ID
		for batch := range slices.Chunk(users(late + earlyHolders)[late:], 1000) {
			s.grabBatch(id, batch)
		}
		nodes := s.threeNodes()
		crowds := []*crowd{nodes[0].newCrowd(id), nodes[1].newCrowd(id), nodes[2].newCrowd(id)}
		for i := range late {
			if i == usersPerRound {
				s.storage.TellRedis(t, "FLUSHALL")
			}
			for _, crowd := range crowds {
				crowd.admit(1)
			}
		}
		var reloads float64
		for i, crowd := range crowds {
			crowd.finish()
			nodes[i].wantGrab(id, fmt.Sprint("user-", late+i), client.AlreadyWon)
		}
		for _, node := range nodes {
			reloads += node.metric("hongbao_pool_reloads_total")
		}
		if claimed := s.cancel(id).ClaimedCount; reloads < 1 || reloads > 2 || claimed != earlyHolders+late {
			t.Errorf("got %v reloads and %d claims", reloads, claimed)
		}
	})
}
