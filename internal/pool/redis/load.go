package redis

import (
	"context"
	"encoding/binary"
	"iter"
	"slices"
	"strconv"

	"hongbao/internal/packet"
	"hongbao/internal/pool"
)

// These bound one script call: Lua unpacks fewer than 8,000 values, and other pools wait meanwhile.
const (
	partFields = 3000
	sharedArgs = 64 // of each of the pools that share a call
)

// packedWins is how many wins a user's own field holds. It is PACKED_WINS in take.lua.
const packedWins = 16

// Load implements pool.Store. Small pools share a call.
func (s *Store) Load(ctx context.Context, loads []pool.Load) []error {
	errs := make([]error, len(loads))
	var small []request
	var smallIndex []int
	for i, load := range loads {
		for part, last := range s.parts(load) {
			if last && len(part.args) <= sharedArgs {
				small, smallIndex = append(small, part), append(smallIndex, i)
			} else if errs[i] = s.run(ctx, loadScript, []request{part})[0].err; errs[i] != nil {
				break
			}
		}
	}
	for i, r := range s.run(ctx, loadScript, small) {
		errs[smallIndex[i]] = r.err
	}
	return errs
}

// parts yields the requests to load.lua that make up a pool, and whether each is the last.
func (s *Store) parts(load pool.Load) iter.Seq2[request, bool] {
	return func(yield func(request, bool) bool) {
		number, pairs := 0, make([]string, 0, 4)
		part := func() request {
			head := []string{strconv.Itoa(3 + len(pairs)), formatEpoch(load.Epoch), strconv.Itoa(number), strconv.FormatInt(load.Life.Milliseconds(), 10)}
			return request{s.key(load.ID), slices.Concat(head, pairs)}
		}
		for field, value := range fields(load) {
			if len(pairs) == 2*partFields {
				if !yield(part(), false) {
					return
				}
				number, pairs = number+1, pairs[:0]
			}
			pairs = append(pairs, field, value)
		}
		yield(part(), true)
	}
}

// fields yields the hash that take.lua reads, with the cursor last.
func fields(load pool.Load) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		// Only in a rain can a user hold several slots, and then some ticket is above 0.
		several := map[string][]packet.Win{}
		for _, holder := range load.Holders {
			if holder.Ticket != 0 {
				several[holder.User] = append(several[holder.User], holder)
			}
		}
		for _, holder := range load.Holders {
			if holder.Ticket != 0 {
				continue
			}
			if wins, others := several[holder.User]; others {
				several[holder.User] = append(wins, holder)
			} else if !yield(holder.User, packWins(holder)) {
				return
			}
		}
		for user, wins := range several {
			if !userFields(user, wins, yield) {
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

// userFields yields one user's wins: the first in the user's own field, and each further one in a field by itself.
func userFields(user string, wins []packet.Win, yield func(string, string) bool) bool {
	if len(wins) <= packedWins {
		return yield(user, packWins(wins...))
	}
	further := wins[packedWins:]
	for _, win := range further {
		if !yield(user+"\t"+strconv.Itoa(win.Ticket), strconv.Itoa(win.Slot)) {
			return false
		}
	}
	return yield(user, packWins(wins[:packedWins]...)) && yield(user+"\t", strconv.Itoa(len(further)))
}

func packWins(wins ...packet.Win) string {
	packed := make([]byte, 0, 8*packedWins)
	for _, win := range wins {
		packed = binary.BigEndian.AppendUint32(packed, uint32(win.Ticket))
		packed = binary.BigEndian.AppendUint32(packed, uint32(win.Slot))
	}
	return string(packed)
}
