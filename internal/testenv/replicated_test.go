package testenv_test

import (
	"testing"

	"hongbao/internal/testenv"
)

func TestSentinelsReplaceAKilledMaster(t *testing.T) {
	t.Parallel()
	group := testenv.NewSentinel(t)
	group.Servers[0].Kill()
	testenv.Eventually(t, "the replica is the master", func() bool {
		master, _ := group.Roles()
		return master == group.Servers[1]
	})
}

func TestClusterReplacesAKilledMaster(t *testing.T) {
	t.Parallel()
	shard := testenv.NewCluster(t).Shards[1]
	shard[0].Kill()
	testenv.Eventually(t, "the replica is the master", func() bool { return shard[1].Info("role") == "master" })
}
