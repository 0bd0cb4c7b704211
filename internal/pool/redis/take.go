package redis

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"strconv"

	"github.com/redis/rueidis"

	"hongbao/internal/pool"
)

var errBadReply = errors.New("take.lua gave an unexpected reply")

// Take implements pool.Store, with one script call for each pool.
func (s *Store) Take(ctx context.Context, takes []pool.Take) []pool.Taken {
	calls := make([]call, len(takes))
	for i, take := range takes {
		calls[i] = call{s.key(take.ID), takeArguments(take)}
	}
	answers := make([]pool.Taken, len(takes))
	for i, result := range s.run(ctx, takeScript, calls) {
		answers[i] = parseTaken(result, len(takes[i].Claimants))
	}
	return answers
}

func takeArguments(take pool.Take) []string {
	tickets := make([]byte, 0, 4*len(take.Claimants))
	for _, who := range take.Claimants {
		tickets = binary.BigEndian.AppendUint32(tickets, uint32(who.Ticket))
	}
	args := slices.Grow([]string{
		formatEpoch(take.Seen.Epoch), strconv.Itoa(take.Seen.Cursor),
		strconv.Itoa(take.Cap), strconv.Itoa(take.Released), string(tickets),
	}, len(take.Claimants))
	for _, who := range take.Claimants {
		args = append(args, who.User)
	}
	return args
}

func parseTaken(result rueidis.RedisResult, claimants int) pool.Taken {
	reply, err := result.ToArray()
	if err != nil || len(reply) != 3 {
		return pool.Taken{Err: cmp.Or(staleIfNil(err), errBadReply)}
	}
	epoch, epochErr := reply[0].AsInt64()
	cursor, cursorErr := reply[1].AsInt64()
	codes, codesErr := reply[2].AsIntSlice()
	if cmp.Or(epochErr, cursorErr, codesErr) != nil || len(codes) != claimants {
		return pool.Taken{Err: errBadReply}
	}
	grants := make([]pool.Grant, claimants)
	for i, code := range codes {
		grants[i] = pool.Grant{Kind: pool.Kind(code % 4), Slot: int(code / 4)}
	}
	return pool.Taken{Position: pool.Position{Epoch: pool.Epoch(epoch), Cursor: int(cursor)}, Grants: grants}
}

func staleIfNil(err error) error {
	if rueidis.IsRedisNil(err) {
		return pool.ErrStale
	}
	return err
}

// formatEpoch keeps the epoch a string in Lua, whose numbers would round it.
func formatEpoch(epoch pool.Epoch) string { return strconv.FormatInt(int64(epoch), 10) }
