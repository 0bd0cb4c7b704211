package e2e

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

func TestRedisThatTakesNoWritesIsNotUp(t *testing.T) {
	t.Parallel()
	storage, master := harness.Embedded.New(t), testenv.NewRedis(t)
	storage.Redis = testenv.NewRedis(t)
	s := newServer(t, storage, storage.Serve(t))
	set := func(name, value string) []any { return []any{"CONFIG", "SET", name, value} }
	for problem, commands := range map[string][2][]any{
		"Redis is a replica":   {{"REPLICAOF", "127.0.0.1", master.Port()}, {"REPLICAOF", "NO", "ONE"}},
		"Redis is full":        {set("maxmemory", "1"), set("maxmemory", "0")},
		"Redis refuses writes": {set("min-replicas-to-write", "1"), set("min-replicas-to-write", "0")},
	} {
		storage.TellRedis(t, commands[0]...)
		s.awaitReadiness(http.StatusOK, problem)
		s.awaitMetric(`hongbao_store_up{store="redis"}`, zero)
		storage.TellRedis(t, commands[1]...)
		s.awaitReadiness(http.StatusOK, `"ok"`)
	}
}

func TestPollingReadinessCostsLittleAndChangesNothing(t *testing.T) {
	t.Parallel()
	storage := harness.Embedded.New(t)
	storage.Redis = testenv.NewRedis(t)
	s := newServer(t, storage, storage.Serve(t))
	count := func(field string) int {
		n, err := strconv.Atoi(storage.Redis.Info(field))
		s.must(err)
		return n
	}
	started := time.Now()
	commands, changes := count("total_commands_processed"), count("rdb_changes_since_last_save")
	for range 1000 {
		s.raw("GET /readyz", "")
	}
	commands = count("total_commands_processed") - commands
	if allowed := 20 + int(20*time.Since(started).Seconds()); commands > allowed {
		t.Errorf("Redis got %d commands, want at most %d", commands, allowed)
	}
	if changes = count("rdb_changes_since_last_save") - changes; changes > 10 { // other loops may write now and then
		t.Errorf("Redis made %d changes", changes)
	}
}
