package redis_test

import (
	"math"
	"testing"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/pool"
	"hongbao/internal/testenv"
)

func TestTakeDoesNotGrowWithAUsersWins(t *testing.T) {
	r := connect(t, testenv.RedisURL(t))
	// A busy machine can only add to a time, so the least of several is the take's own.
	quickest := func(wins int) time.Duration {
		load := pool.Load{ID: r.id, Epoch: 1, Life: time.Minute}
		for n := range wins {
			load.Holders = append(load.Holders, packet.Win{Claimant: packet.Claimant{User: "ann", Ticket: n}, Slot: n})
		}
		testenv.Require(t, r.Load(t.Context(), []pool.Load{load})[0])
		least := time.Duration(math.MaxInt64)
		for range 20 {
			take := pool.Take{ID: r.id, Cap: packet.MaxCount, Released: packet.MaxCount}
			for range 50 {
				take.Claimants = append(take.Claimants, packet.Claimant{User: "ann", Ticket: wins})
				wins++
			}
			started := time.Now()
			testenv.Require(t, r.Take(t.Context(), []pool.Take{take})[0].Err)
			least = min(least, time.Since(started))
		}
		return least
	}
	if few, many := quickest(100), quickest(20_000); many > 20*few {
		t.Errorf("a take lasts %s after 100 wins, and %s after 20,000", few, many)
	}
}
