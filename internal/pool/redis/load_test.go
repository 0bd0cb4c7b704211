package redis_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/redis/rueidis"

	"hongbao/internal/packet"
	"hongbao/internal/pool/redis"
	"hongbao/internal/testenv"
)

const manyHolders = 10_000

// recorder keeps what a client sends, so that a test can deliver it late, twice or out of order.
type recorder struct {
	rueidis.Client
	sent [][]string
}

func (r *recorder) DoMulti(ctx context.Context, commands ...rueidis.Completed) []rueidis.RedisResult {
	for _, command := range commands {
		r.sent = append(r.sent, slices.Clone(command.Commands()))
	}
	return r.Client.DoMulti(ctx, commands...)
}

// partsOf returns the writes of a large load in epoch 1, and leaves no pool behind.
func partsOf(r remote) [][]string {
	r.t.Helper()
	tape, taped := &recorder{Client: r.client}, r
	taped.Store = redis.New(tape, "test:")
	testenv.Require(r.t, taped.load(1, manyHolders))
	testenv.Require(r.t, r.Remove(r.t.Context(), []packet.ID{r.id}))
	if len(tape.sent) < 3 {
		r.t.Fatalf("the load has only %d parts", len(tape.sent))
	}
	return tape.sent
}

func (r remote) deliver(parts ...[]string) {
	r.t.Helper()
	for _, part := range parts {
		if err := r.send(part...).Error(); err != nil && !rueidis.IsRedisNil(err) {
			r.t.Fatal(err)
		}
	}
}

func TestHalfLoadedPoolIsStale(t *testing.T) {
	r := connect(t, testenv.RedisURL(t))
	for _, part := range partsOf(r) {
		r.wantStale()
		r.deliver(part)
	}
	r.wantFresh("ann", manyHolders)
}

func TestLoadThatMissesAPartNeverCompletes(t *testing.T) {
	r := connect(t, testenv.RedisURL(t))
	parts := partsOf(r)
	r.deliver(parts[1:]...) // as after a flush
	r.wantStale()
	r.deliver(slices.Delete(parts, 1, 2)...)
	r.wantStale()
}

func TestRepeatedPartDoesNotResetTheCursor(t *testing.T) {
	r := connect(t, testenv.RedisURL(t))
	parts := partsOf(r)
	r.deliver(parts...)
	r.wantFresh("ann", manyHolders)
	r.deliver(parts[1:]...)
	r.wantFresh("bob", manyHolders+1)
}

func TestLatePartsLeaveAnotherEpochsPoolAlone(t *testing.T) {
	r := connect(t, testenv.RedisURL(t))
	parts := partsOf(r)
	testenv.Require(t, r.load(2, 0))
	r.deliver(parts[1:]...)
	r.wantFresh("ann", 0)
}

func TestLoadIsNotSentAgainWhenItsReplyIsLost(t *testing.T) {
	server := testenv.NewRedis(t)
	proxy := testenv.NewProxy(t, server.URL())
	near, far := connect(t, server.URL()), connect(t, proxy.URL())
	testenv.Require(t, near.load(1, 0)) // now Redis knows the script
	near.do("CONFIG", "RESETSTAT")
	lost := proxy.DropReply("EVALSHA")
	if far.load(2, 1) == nil {
		t.Error("a load without a reply counted as done")
	}
	lost.Await()
	stats, err := near.send("INFO", "commandstats").ToString()
	if testenv.Require(t, err); !strings.Contains(stats, "cmdstat_evalsha:calls=1,") || strings.Contains(stats, "cmdstat_eval:") {
		t.Errorf("the script did not run exactly once:\n%s", stats)
	}
}
