//go:build linux

package faults

import (
	"fmt"
	"strconv"
	"strings"

	"hongbao/internal/testenv"
)

// anyMaster waits until replication is in order. The replica is nil on a standalone Redis.
func (x turn) anyMaster() (master, replica *testenv.Redis) {
	shard := x.Int()
	testenv.Eventually(x.t, "Redis is in order", func() bool {
		switch {
		case x.sentinel != nil && x.sentinel.Settled():
			master, replica = x.sentinel.Roles()
		case x.cluster != nil && x.cluster.Settled():
			master, replica = x.cluster.Shards[shard%len(x.cluster.Shards)].Roles()
		default:
			master = x.redis
		}
		return master != nil
	})
	return master, replica
}

func (x turn) tell(server *testenv.Redis, command ...any) {
	x.t.Helper()
	if _, err := server.Do(command...); err != nil {
		x.t.Fatalf("%v: %v", command, err)
	}
}

func number(server *testenv.Redis, field string) int {
	n, _ := strconv.Atoi(server.Info(field))
	return n
}

// poolWrites counts the HSETs of takes. The others, of marks and of new pools, each come with a PEXPIRE.
func poolWrites(server *testenv.Redis) int {
	stats := server.Text("INFO", "commandstats")
	return calls(stats, "hset") - calls(stats, "pexpire")
}

func calls(stats, command string) (n int) {
	_, line, _ := strings.Cut(stats, "cmdstat_"+command+":")
	_, _ = fmt.Sscanf(line, "calls=%d", &n) // absent until the first call
	return n
}

// poolsMove reports whether the pools on every one of the servers change from now on.
func poolsMove(servers ...*testenv.Redis) bool {
	const enough = 20
	goals := map[*testenv.Redis]int{}
	for _, server := range servers {
		goals[server] = poolWrites(server) + enough
	}
	return testenv.Within(proofWait, func() bool {
		for server, goal := range goals {
			if poolWrites(server) < goal {
				return false
			}
		}
		return true
	})
}

// poolKeys lists the pools of the packets whose ids match a pattern, in any keyspace.
func poolKeys(server *testenv.Redis, ids string) []any {
	reply, _ := server.Do("KEYS", "hongbao:*:pool:"+ids)
	keys, _ := reply.([]any)
	return keys
}

var flushAll = fault{"FLUSHALL", 2, func(x turn) bool {
	master, _ := x.anyMaster()
	return len(poolKeys(master, "*")) > 0 && master.Text("FLUSHALL") == "OK"
}}

var evict = fault{"eviction under maxmemory", 2, func(x turn) bool {
	master, _ := x.anyMaster()
	before, pools := number(master, "evicted_keys"), len(poolKeys(master, "*"))
	x.tell(master, "CONFIG", "SET", "maxmemory-policy", []string{"allkeys-random", "allkeys-lru", "volatile-ttl"}[x.IntN(3)])
	defer x.tell(master, "CONFIG", "SET", "maxmemory", 0)
	limit := number(master, "used_memory")
	evicted := testenv.Within(proofWait, func() bool {
		limit = max(1, limit*9/10)
		x.tell(master, "CONFIG", "SET", "maxmemory", limit)
		return number(master, "evicted_keys") > before && len(poolKeys(master, "*")) < pools
	})
	x.linger()
	return evicted
}}

var staleSnapshot = fault{"Redis restarts from a stale snapshot", 3, func(x turn) bool {
	x.tell(x.redis, "SAVE")
	stale := poolsMove(x.redis)
	testenv.Require(x.t, x.redis.Restart())
	return stale && number(x.redis, "rdb_last_load_keys_loaded") > 0
}}
