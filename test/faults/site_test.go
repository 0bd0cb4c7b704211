//go:build linux

package faults

import (
	"database/sql"
	"fmt"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	_ "modernc.org/sqlite" // registers "sqlite"

	"hongbao/internal/testenv"
	"hongbao/test/faults/witness"
	"hongbao/test/harness"
)

const nodeCount = 3

// smallBacklog makes the nodes write wallets every second or so, and thus amid the faults.
const smallBacklog = "--max-backlog=100"

// topology is a way to deploy, with the faults that can befall it. Lanes run at the same time.
type topology struct {
	name  string
	setUp func(*site, *testing.T)
	lanes [][]fault
}

var (
	nodeLane     = []fault{killNode, stopNode, skewClock}
	databaseLane = []fault{killDatabase, loseCommitReply, cutOffFromDatabase}

	standalone = topology{"Redis+MariaDB", (*site).setUpStandalone, [][]fault{nodeLane, databaseLane, {flushAll, evict, staleSnapshot}}}
	sentinel   = topology{"Sentinel+PostgreSQL", (*site).setUpSentinel, [][]fault{nodeLane, databaseLane, {flushAll, evict, sentinelFailover, twoMasters}}}
	cluster    = topology{"Cluster+MariaDB", (*site).setUpCluster, [][]fault{nodeLane, databaseLane, {flushAll, evict, clusterFailover, migrateSlot}}}
	embedded   = topology{"embedded", (*site).setUpEmbedded, [][]fault{{killNode, stopNode, fillDisk}}}

	failoverLane = []fault{failOverDatabase, failOverStalledDatabase, loseCommitReply}
	replicaLanes = [][]fault{{killNode, stopNode}, failoverLane, {flushAll}}

	semiSync = topology{
		"Semi-sync MariaDB", replicated(testenv.NewReplicatedMariaDB, testenv.Synchronous), replicaLanes,
	}
	syncStandby = topology{
		"Sync PostgreSQL", replicated(testenv.NewReplicatedPostgres, testenv.Synchronous), replicaLanes,
	}

	topologies = []topology{standalone, sentinel, cluster, semiSync, syncStandby, embedded}
)

// site is a topology that runs. Stores that it does not use are nil.
type site struct {
	program string
	nodes   []*node
	crowd   *witness.Crowd
	storage []string // the flags that name the ledger
	ledger  *sql.DB
	sawHold atomic.Bool

	database *testenv.SQL
	replicas *testenv.ReplicatedSQL
	disk     *disk
	redis    *testenv.Redis
	sentinel *testenv.Sentinel
	cluster  *testenv.Cluster
}

// open starts the stores, the nodes and the load.
func (top topology) open(t *testing.T, b build, seed uint64) *site {
	s := &site{program: b.path(t)}
	top.setUp(s, t)
	s.ledger.SetMaxIdleConns(0) // a kept connection would not survive the faults
	t.Cleanup(func() { _ = s.ledger.Close() })
	s.watchForHolds(t)
	s.startCrowd(t, witness.Config{Seed: seed})
	return s
}

func (s *site) startCrowd(t *testing.T, config witness.Config) {
	config.APIKey = harness.APIKey
	for _, n := range s.nodes {
		config.Nodes = append(config.Nodes, n.url)
	}
	s.crowd = witness.Start(config)
	t.Cleanup(s.crowd.Abandon)
	s.awaitWins(t)
}

func (s *site) setUpStandalone(t *testing.T) {
	s.redis = testenv.NewRedis(t)
	s.startNodes(t, s.startDatabase(t, testenv.StartMariaDB), func(int) string { return s.redis.URL() })
}

func (s *site) setUpCluster(t *testing.T) {
	s.cluster = testenv.NewCluster(t)
	s.startNodes(t, s.startDatabase(t, testenv.StartMariaDB), func(int) string { return s.cluster.URL() })
}

// setUpSentinel gives each node its own user at the sentinels, so that one node can be shut out.
func (s *site) setUpSentinel(t *testing.T) {
	s.sentinel = testenv.NewSentinel(t)
	s.startNodes(t, s.startDatabase(t, testenv.StartPostgres), func(i int) string {
		s.tellSentinels(t, "ACL", "SETUSER", sentinelUser(i), "on", ">"+harness.APIKey, "allchannels", "+@all")
		return fmt.Sprintf("%s&sentinel_username=%s&sentinel_password=%s", s.sentinel.URL(), sentinelUser(i), harness.APIKey)
	})
}

type startReplicated func(testing.TB, testenv.Replication) *testenv.ReplicatedSQL

// replicated sets up a standalone Redis, and a database that can fail over.
func replicated(start startReplicated, replication testenv.Replication) func(*site, *testing.T) {
	return func(s *site, t *testing.T) {
		s.redis = testenv.NewRedis(t)
		s.replicas = start(t, replication)
		s.startNodes(t, s.replicas.URL(), func(int) string { return s.redis.URL() })
	}
}

// startDatabase starts a lone server, and returns the URL of a database on it.
func (s *site) startDatabase(t *testing.T, start func() (*testenv.SQL, error)) string {
	var err error
	s.database, err = start()
	testenv.Require(t, err)
	t.Cleanup(s.database.Stop)
	url, err := s.database.NewDatabase()
	testenv.Require(t, err)
	return url
}

func (s *site) startNodes(t *testing.T, url string, redisURL func(node int) string) {
	var err error
	s.storage = []string{"--database-url", url}
	s.ledger, err = testenv.OpenSQL(url)
	testenv.Require(t, err)
	for i := range nodeCount {
		proxy := testenv.NewProxy(t, url)
		n := newNode(t, s.program, "serve", smallBacklog, "--database-url", proxy.URL(), "--redis-url", redisURL(i))
		n.database, s.nodes = proxy, append(s.nodes, n)
	}
}

func (s *site) setUpEmbedded(t *testing.T) {
	s.disk = newDisk(t)
	s.storage = []string{"--data-dir", s.disk.dir}
	s.nodes = []*node{newNode(t, s.program, "serve", smallBacklog, "--data-dir", s.disk.dir)}
	var err error
	s.ledger, err = sql.Open("sqlite", filepath.Join(s.disk.dir, "ledger.db")+"?_pragma=busy_timeout(10000)")
	testenv.Require(t, err)
}

// awaitWins fails the test unless the site gets back to paying out.
func (s *site) awaitWins(t *testing.T) {
	t.Helper()
	const enough = 30
	before := s.crowd.Totals().Wins
	testenv.Eventually(t, "grabs win again", func() bool {
		return s.crowd.Totals().Wins >= before+enough || s.sawHold.Load()
	})
	s.requireNoHoldSeen(t)
}

func (s *site) finish(t *testing.T) *witness.Books {
	s.requireNoHold(t) // or Finish would wait in vain
	books, err := s.crowd.Finish(s.ledger)
	testenv.Require(t, err)
	s.requireNoHold(t)
	return books
}

func (s *site) audit() (output []byte, err error) {
	cmd := exec.Command(s.program, append([]string{"audit"}, s.storage...)...)
	cmd.Env = []string{}
	return cmd.CombinedOutput()
}
