package redis_test

import (
	"strings"
	"testing"

	"hongbao/internal/testenv"
)

func TestPoolFromASnapshotIsStale(t *testing.T) {
	server := testenv.NewRedis(t)
	r := connect(t, server.URL())
	testenv.Require(t, r.load(1, 0))
	r.do("SAVE")
	r.wantFresh("ann", 0)
	testenv.Require(t, server.Restart())
	testenv.Eventually(t, "the snapshot is loaded", r.holdsAPool)
	r.wantStale()
}

// A replica shares its master's master_replid, so only run_id tells them apart.
func TestPoolOnAReplicaIsStale(t *testing.T) {
	first := testenv.NewRedis(t, "--repl-diskless-sync", "no")
	host, port, _ := strings.Cut(first.Addr(), ":")
	master, replica := connect(t, first.URL()), connect(t, testenv.NewRedis(t, "--replicaof", host, port, "--replica-read-only", "no").URL())
	testenv.Eventually(t, "the replica is attached", func() bool {
		info, _ := replica.send("INFO", "replication").ToString()
		return strings.Contains(info, "master_link_status:up")
	})
	testenv.Require(t, master.load(1, 0))
	testenv.Eventually(t, "the replica has the pool", replica.holdsAPool)
	replica.wantStale()
	master.wantFresh("ann", 0)
}

// A master that was a replica for a while keeps its run_id, so only master_replid tells.
func TestPoolIsStaleAfterAFailBack(t *testing.T) {
	r := connect(t, testenv.NewRedis(t).URL())
	testenv.Require(t, r.load(1, 0))
	other := testenv.NewRedis(t, "--requirepass", "keeps-its-data-to-itself")
	host, port, _ := strings.Cut(other.Addr(), ":")
	r.do("REPLICAOF", host, port)
	r.do("REPLICAOF", "NO", "ONE")
	if !r.holdsAPool() {
		t.Fatal("the pool is gone")
	}
	r.wantStale()
}
