//go:build linux

package faults

import "hongbao/internal/testenv"

// The slot of a busy pool moves the way `redis-cli --cluster reshard` moves it, but slowly.
var migrateSlot = fault{"slot migration", 3, func(x turn) bool {
	target, _ := x.anyMaster()
	var masters []*testenv.Redis
	for _, shard := range x.cluster.Shards {
		if master, _ := shard.Roles(); master != nil && master != target {
			masters = append(masters, master)
		}
	}
	for _, id := range x.crowd.LargePackets() {
		for _, source := range masters {
			if keys := poolKeys(source, id); len(keys) > 0 {
				return x.migrate(keys[0].(string), source, target, masters)
			}
		}
	}
	return false
}}

func (x turn) migrate(key string, source, target *testenv.Redis, others []*testenv.Redis) (moved bool) {
	slot, err := source.Do("CLUSTER", "KEYSLOT", key)
	testenv.Require(x.t, err)
	set := func(server *testenv.Redis, state ...any) bool {
		return server.Text(append([]any{"CLUSTER", "SETSLOT", slot}, state...)...) == "OK"
	}
	defer set(source, "STABLE")
	defer set(target, "STABLE")
	if !set(target, "IMPORTING", source.NodeID()) || !set(source, "MIGRATING", target.NodeID()) {
		return false
	}
	x.linger()
	reply, _ := source.Do("CLUSTER", "GETKEYSINSLOT", slot, 1000)
	keys, _ := reply.([]any)
	for _, each := range keys {
		sent := source.Text("MIGRATE", "127.0.0.1", target.Port(), each, 0, testenv.Patience.Milliseconds(), "REPLACE") == "OK"
		moved = moved || sent && each == key
	}
	x.linger() // clients are sent on with ASK
	moved = set(target, "NODE", target.NodeID()) && moved
	for _, master := range others {
		set(master, "NODE", target.NodeID())
	}
	return moved
}
