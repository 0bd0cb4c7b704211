package redis_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/redis/rueidis"

	"hongbao/internal/packet"
	"hongbao/internal/pool"
	"hongbao/internal/pool/pooltest"
	"hongbao/internal/pool/redis"
	"hongbao/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestStoreKeepsTheContract(t *testing.T) { pooltest.Run(t, connect(t, testenv.RedisURL(t)).Store) }

func TestScriptsAreSentAgainOnceForgotten(t *testing.T) {
	r := connect(t, testenv.RedisURL(t))
	r.do("SCRIPT", "FLUSH")
	testenv.Require(t, r.load(1, 0))
	r.wantFresh("ann", 0)
}

func TestFailedTakeHasMovedTheCursorBeforeAnyHolder(t *testing.T) {
	r := connect(t, testenv.RedisURL(t))
	testenv.Require(t, r.load(1, 0))
	users := make([]string, 4100) // few enough to read, too many for Lua to write
	for i := range users {
		users[i] = fmt.Sprint("user", i)
	}
	if taken := r.take(users...); taken.Err == nil {
		t.Fatal("the script did not fail")
	}
	r.wantFresh("user0", len(users))
}

// remote is one pool, named after the test, on one server.
type remote struct {
	*redis.Store
	t      *testing.T
	client rueidis.Client
	id     packet.ID
}

func connect(t *testing.T, url string) remote {
	t.Helper()
	client, err := redis.Connect(url)
	testenv.Require(t, err)
	t.Cleanup(client.Close)
	return remote{redis.New(client, "test:"), t, client, packet.ID(t.Name())}
}

func (r remote) send(command ...string) rueidis.RedisResult {
	return r.client.Do(r.t.Context(), r.client.B().Arbitrary(command[0]).Args(command[1:]...).Build())
}

func (r remote) do(command ...string) {
	r.t.Helper()
	testenv.Require(r.t, r.send(command...).Error())
}

func (r remote) load(epoch pool.Epoch, holders int) error {
	load := pool.Load{ID: r.id, Epoch: epoch, Life: time.Minute}
	for slot := range holders {
		load.Holders = append(load.Holders, packet.Win{Claimant: packet.Claimant{User: fmt.Sprint("holder", slot)}, Slot: slot})
	}
	return r.Load(r.t.Context(), []pool.Load{load})[0]
}

func (r remote) take(users ...string) pool.Taken {
	take := pool.Take{ID: r.id, Cap: 1, Released: packet.MaxCount}
	for _, user := range users {
		take.Claimants = append(take.Claimants, packet.Claimant{User: user})
	}
	return r.Take(r.t.Context(), []pool.Take{take})[0]
}

func (r remote) wantFresh(user string, slot int) {
	r.t.Helper()
	if taken, want := r.take(user), (pool.Grant{Kind: pool.Fresh, Slot: slot}); taken.Err != nil || taken.Grants[0] != want {
		r.t.Fatalf("%s got %+v, want %+v", user, taken, want)
	}
}

func (r remote) wantStale() {
	r.t.Helper()
	if taken := r.take("anyone"); !errors.Is(taken.Err, pool.ErrStale) {
		r.t.Fatalf("got %+v, want a stale pool", taken)
	}
}

func (r remote) holdsAPool() bool {
	keys, err := r.send("DBSIZE").AsInt64()
	return err == nil && keys == 1
}
