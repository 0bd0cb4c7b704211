package redis

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"strconv"

	"github.com/redis/rueidis"

	"hongbao/internal/packet"
	"hongbao/internal/pool"
)

var errBadReply = errors.New("take.lua gave an unexpected reply")

// Take implements pool.Store with one script call. In a Cluster, where a call cannot span slots, each pool has its own.
func (s *Store) Take(ctx context.Context, takes []pool.Take) []pool.Taken {
	perCall := max(len(takes), 1)
	if s.client.Mode() == rueidis.ClientModeCluster {
		perCall = 1
	}
	var calls []call
	for group := range slices.Chunk(takes, perCall) {
		var c call
		for _, take := range group {
			c.keys, c.args = append(c.keys, s.key(take.ID)), appendTake(c.args, take)
		}
		calls = append(calls, c)
	}
	answers := make([]pool.Taken, 0, len(takes))
	for i, result := range s.run(ctx, takeScript, calls) {
		replies, err := result.ToArray()
		for n := range calls[i].keys {
			if n < len(replies) {
				answers = append(answers, parseTaken(&replies[n], len(takes[len(answers)].Claimants)))
			} else {
				answers = append(answers, pool.Taken{Err: cmp.Or(err, errBadReply)})
			}
		}
	}
	return answers
}

func appendTake(args []string, take pool.Take) []string {
	numbers := make([]byte, 0, 16)
	for _, n := range [...]int{take.Seen.Cursor, take.Cap, take.Released, len(take.Claimants)} {
		numbers = binary.BigEndian.AppendUint32(numbers, uint32(n))
	}
	if slices.ContainsFunc(take.Claimants, func(who packet.Claimant) bool { return who.Ticket != 0 }) {
		for _, who := range take.Claimants {
			numbers = binary.BigEndian.AppendUint32(numbers, uint32(who.Ticket))
		}
	}
	args = append(slices.Grow(args, 2+len(take.Claimants)), formatEpoch(take.Seen.Epoch), string(numbers))
	for _, who := range take.Claimants {
		args = append(args, who.User)
	}
	return args
}

func parseTaken(reply *rueidis.RedisMessage, claimants int) pool.Taken {
	numbers, err := reply.AsIntSlice()
	if err != nil || len(numbers) != 2+claimants {
		return pool.Taken{Err: cmp.Or(staleIfNil(err), errBadReply)}
	}
	grants := make([]pool.Grant, claimants)
	for i, code := range numbers[2:] {
		grants[i] = pool.Grant{Kind: pool.Kind(code % 4), Slot: int(code / 4)}
	}
	return pool.Taken{Position: pool.Position{Epoch: pool.Epoch(numbers[0]), Cursor: int(numbers[1])}, Grants: grants}
}

func staleIfNil(err error) error {
	if rueidis.IsRedisNil(err) {
		return pool.ErrStale
	}
	return err
}

// formatEpoch keeps the epoch a string in Lua, whose numbers would round it.
func formatEpoch(epoch pool.Epoch) string { return strconv.FormatInt(int64(epoch), 10) }
