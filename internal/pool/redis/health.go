package redis

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/rueidis"

	"hongbao/internal/packet"
	"hongbao/internal/pool"
)

// Why a Redis that answers takes no writes.
var (
	ErrReplica = errors.New("the server is a replica")
	ErrFull    = errors.New("the server is out of memory")
	ErrRefused = errors.New("the server refuses writes")
)

// clusterProbes is enough keys for some to fall on each shard.
const clusterProbes = 128

// Probe checks that Redis would take a write. It changes nothing: SET XX leaves a missing key missing.
func (s *Store) Probe(ctx context.Context) error {
	commands := make(rueidis.Commands, 1)
	if s.client.Mode() == rueidis.ClientModeCluster {
		commands = make(rueidis.Commands, clusterProbes)
	}
	for i := range commands {
		commands[i] = s.client.B().Set().Key(s.prefix + "probe:" + strconv.Itoa(i)).Value("").Xx().Build()
	}
	for _, result := range s.client.DoMulti(ctx, commands...) {
		switch err := result.Error(); {
		case err == nil || rueidis.IsRedisNil(err):
		case result.NonRedisError() != nil:
			return err
		case fromReplica(err):
			s.leaveReplica(ctx, err)
			return fmt.Errorf("%w: %w", ErrReplica, err)
		case refusedWith(err, "OOM"):
			return fmt.Errorf("%w: %w", ErrFull, err)
		default:
			return fmt.Errorf("%w: %w", ErrRefused, err)
		}
	}
	return nil
}

// Check tries every command that pools need on a throwaway pool,
// so that a gap shows at start and not at the first grab.
func (s *Store) Check(ctx context.Context) error {
	id := packet.NewID(0)
	err := s.Load(ctx, []pool.Load{{ID: id, Epoch: 1, Holders: []packet.Win{{Slot: 1}}, Life: time.Minute}})[0]
	if err != nil {
		return err
	}
	take := pool.Take{ID: id, Claimants: []packet.Claimant{{User: "probe"}}, Cap: 1, Released: 2}
	if err := s.Take(ctx, []pool.Take{take})[0].Err; err != nil {
		return err
	}
	return s.Remove(ctx, []packet.ID{id})
}

// Needs says what a Redis must offer, for the error of a failed start.
func (s *Store) Needs() string {
	return "it must be Redis 7 or later, or Valkey, a master with memory to spare, " +
		"not behind a proxy that refuses INFO, and an ACL user needs `~" + s.prefix + "* +@connection +@scripting " +
		"+@hash +get +set +time +info +unlink +pexpire +role +cluster|slots +cluster|shards`"
}
