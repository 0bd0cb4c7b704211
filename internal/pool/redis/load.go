package redis

import (
	"context"
	"encoding/binary"
	"iter"
	"strconv"

	"hongbao/internal/packet"
	"hongbao/internal/pool"
)

// partFields bounds one script call: Lua unpacks fewer than 8,000 values, and other pools wait meanwhile.
const partFields = 3000

// Load implements pool.Store. Pools that fit in one part share one round trip.
func (s *Store) Load(ctx context.Context, loads []pool.Load) []error {
	errs := make([]error, len(loads))
	var small []call
	var smallIndex []int
	for i, load := range loads {
		for part, last := range s.parts(load) {
			if last {
				small, smallIndex = append(small, part), append(smallIndex, i)
			} else if errs[i] = staleIfNil(s.run(ctx, loadScript, []call{part})[0].Error()); errs[i] != nil {
				break
			}
		}
	}
	for i, result := range s.run(ctx, loadScript, small) {
		errs[smallIndex[i]] = staleIfNil(result.Error())
	}
	return errs
}

// parts yields the calls of load.lua that make up a pool, and whether each is the last.
func (s *Store) parts(load pool.Load) iter.Seq2[call, bool] {
	return func(yield func(call, bool) bool) {
		number := 0
		start := func() call {
			number++
			return call{[]string{s.key(load.ID)}, []string{
				formatEpoch(load.Epoch), strconv.Itoa(number - 1), strconv.FormatInt(load.Life.Milliseconds(), 10),
			}}
		}
		part := start()
		for field, value := range fields(load) {
			if len(part.args) >= 2*partFields {
				if !yield(part, false) {
					return
				}
				part = start()
			}
			part.args = append(part.args, field, value)
		}
		yield(part, true)
	}
}

// fields yields the hash that take.lua reads, with the cursor last.
func fields(load pool.Load) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		// Only in a rain can a user hold several slots, and then some ticket is above 0.
		several := map[string][]byte{}
		for _, holder := range load.Holders {
			if holder.Ticket != 0 {
				several[holder.User] = appendHolding(several[holder.User], holder)
			}
		}
		for _, holder := range load.Holders {
			if holder.Ticket != 0 {
				continue
			}
			if !yield(holder.User, string(appendHolding(several[holder.User], holder))) {
				return
			}
			delete(several, holder.User)
		}
		for user, held := range several {
			if !yield(user, string(held)) {
				return
			}
		}
		cursor, gaps := len(load.Holders), load.Gaps()
		for i, slot := range gaps {
			if !yield("\t"+strconv.Itoa(cursor+i), strconv.Itoa(slot)) {
				return
			}
		}
		_ = yield("\tgaps_end", strconv.Itoa(cursor+len(gaps))) && yield("\tcursor", strconv.Itoa(cursor))
	}
}

func appendHolding(held []byte, holder packet.Win) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(held, uint32(holder.Ticket)), uint32(holder.Slot))
}
