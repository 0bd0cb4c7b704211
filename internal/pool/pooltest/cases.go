package pooltest

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/pool"
	"hongbao/internal/testenv"
)

func slotsGoOutInOrder(s subject) {
	s.load(epoch)
	s.want(plain(3, "ann", "bob"), fresh(0), fresh(1))
	position := s.want(plain(3, "cat", "dan", "ann"), fresh(2), empty, earlier(0))
	if position != (pool.Position{Epoch: epoch, Cursor: 3}) {
		s.Errorf("the position is %+v", position)
	}
}

func onlyReleasedSlotsGoOut(s subject) {
	s.load(epoch)
	s.want(plain(0, "ann"), empty)
	s.want(plain(1, "ann", "bob"), fresh(0), empty)
	s.want(plain(2, "bob", "cat"), fresh(1), empty)
	s.want(plain(1, "bob", "cat"), earlier(1), empty) // from a node whose clock is behind
}

func capCountsAllTickets(s subject) {
	s.load(epoch)
	s.want(drops("ann", 7, 0, 1), fresh(0), fresh(1), capped)
	s.want(drops("ann", 0, 7, 2), earlier(1), earlier(0), capped)
	s.want(drops("bob", 1<<31-1, 256, 0), fresh(2), fresh(3), capped)
	soldOut := drops("ann", 3)
	soldOut.Released = 4
	s.want(soldOut, capped)
}

func loadedTicketsCount(s subject) {
	s.load(epoch, holder("ann", 5, 0), holder("bob", 3, 1), holder("ann", 0, 2), holder("cat", 0, 3))
	s.want(drops("ann", 0, 5, 1), earlier(2), earlier(0), capped)
	s.want(drops("bob", 3, 0, 1), earlier(1), fresh(4), capped)
	s.want(drops("cat", 1, 2, 0), fresh(5), capped, earlier(3))
}

func manyWinsOfOneUser(s subject) {
	const limit = 60
	for loaded := range limit {
		take := pool.Take{Cap: limit, Released: 2 * limit}
		var holders []packet.Win
		var first, again []pool.Grant
		for slot := range limit {
			ticket := (slot + 30) % limit
			take.Claimants = append(take.Claimants, packet.Claimant{User: "ann", Ticket: ticket})
			first, again = append(first, fresh(slot)), append(again, earlier(slot))
			if slot < loaded {
				holders, first[slot] = append(holders, holder("ann", ticket, slot)), earlier(slot)
			}
		}
		take.Claimants = append(take.Claimants, packet.Claimant{User: "ann", Ticket: limit})
		s.load(epoch, holders...)
		s.want(take, append(first, capped)...)
		s.want(take, append(again, capped)...)
		s.want(drops("ann", 0), earlier(30))
	}
}

func gapsGoOutFirst(s subject) {
	s.load(epoch, holder("ann", 0, 1), holder("bob", 0, 4))
	s.want(plain(6, "cat", "bob"), fresh(0), earlier(4))
	s.want(plain(6, "dan", "eve", "fay", "gus"), fresh(2), fresh(3), fresh(5), empty)
}

func largeLoadKeepsAll(s subject) {
	const size = 2 * pool.MaxClaimants
	users := crowd("holder", size)
	var holders []packet.Win
	var held, gaps []pool.Grant
	for i, user := range users {
		holders, held, gaps = append(holders, holder(user, 0, 2*i+1)), append(held, earlier(2*i+1)), append(gaps, fresh(2*i))
	}
	small := newSubject(s.T, s.store)
	errs := s.store.Load(s.Context(), []pool.Load{
		{ID: s.id, Epoch: epoch, Holders: holders, Life: time.Minute}, {ID: small.id, Epoch: 1, Life: time.Minute},
	})
	if err := errors.Join(errs...); err != nil {
		s.Fatal(err)
	}
	users, grants := slices.Concat(users, crowd("new", size)), slices.Concat(held, gaps)
	for at := 0; at < len(users); at += pool.MaxClaimants {
		s.want(plain(2*size+1, users[at:at+pool.MaxClaimants]...), grants[at:at+pool.MaxClaimants]...)
	}
	s.want(plain(2*size+1, "last", "late"), fresh(2*size), empty)
	small.want(plain(1, "holder0"), fresh(0))
}

func userIDsAreBytes(s subject) {
	users := []string{
		"ann", "Ann", "ann ", " ann", "\u00e9", "e\u0301", "红包🧧", "1", "01", "1.0", "1e0", "ann:1", "{ann}", `"\`, "%s", "*",
		"cursor", "epoch", "server", "part", "gaps_end", "nil", "false", strings.Repeat("x", 127) + "a", strings.Repeat("x", 127) + "b",
	}
	var holders []packet.Win
	var first, again []pool.Grant
	for slot, user := range users {
		holders, first, again = append(holders, holder(user, 0, slot)), append(first, fresh(slot)), append(again, earlier(slot))
	}
	s.load(epoch)
	s.want(plain(100, users...), first...)
	s.want(plain(100, users...), again...)
	s.load(epoch+1, holders...)
	s.want(plain(100, users...), again...)
}

func loadReplaces(s subject) {
	s.load(epoch, holder("ann", 0, 2))
	s.load(epoch+1, holder("bob", 0, 0))
	if position := s.want(plain(3, "ann", "bob"), fresh(1), earlier(0)); position.Epoch != epoch+1 {
		s.Errorf("the position is %+v", position)
	}
}

func poolBehindIsStale(s subject) {
	s.load(epoch, holder("ann", 0, 0))
	take := plain(5, "bob")
	take.Seen = pool.Position{Epoch: epoch, Cursor: 2}
	s.wantStale(take)
	take.Seen.Cursor = 1
	s.want(take, fresh(1))
	take.Seen = pool.Position{Epoch: epoch + 1, Cursor: 4} // another epoch's cursor says nothing
	s.want(take, earlier(1))
}

func removedPoolFailsAlone(s subject) {
	kept := newSubject(s.T, s.store)
	takes := []pool.Take{plain(1, "ann"), plain(1, "ann")}
	takes[0].ID, takes[1].ID = s.id, kept.id
	s.wantStale(takes[0])
	s.load(epoch)
	kept.load(epoch)
	for range 2 {
		if err := s.store.Remove(s.Context(), []packet.ID{s.id}); err != nil {
			s.Fatal(err)
		}
	}
	taken := s.store.Take(s.Context(), takes)
	if !errors.Is(taken[0].Err, pool.ErrStale) || !slices.Equal(taken[1].Grants, []pool.Grant{fresh(0)}) {
		s.Errorf("got %+v, want a stale pool and a slot", taken)
	}
}

func poolIsFreed(s subject) {
	renewed := newSubject(s.T, s.store)
	errs := s.store.Load(s.Context(), []pool.Load{
		{ID: renewed.id, Epoch: epoch, Life: 200 * time.Millisecond}, {ID: s.id, Epoch: epoch, Life: 250 * time.Millisecond},
	})
	if err := errors.Join(errs...); err != nil {
		s.Fatal(err)
	}
	renewed.load(epoch + 1)
	testenv.Eventually(s.T, "the pool is gone", func() bool { return errors.Is(s.take(plain(1, "ann")).Err, pool.ErrStale) })
	renewed.want(plain(1, "ann"), fresh(0))
}

func concurrentTakes(s subject) {
	const shares = 150
	s.load(epoch)
	var mu sync.Mutex
	var takers sync.WaitGroup
	holders, given := map[int]string{}, 0
	for range 4 {
		takers.Go(func() {
			for users := range slices.Chunk(crowd("user", 200), 5) {
				taken := s.take(plain(shares, users...))
				mu.Lock()
				for i, grant := range taken.Grants {
					if other, held := holders[grant.Slot]; grant.HasSlot() && held && other != users[i] {
						s.Errorf("slot %d went to %s and %s", grant.Slot, other, users[i])
					} else if grant.Kind == pool.Fresh {
						holders[grant.Slot], given = users[i], given+1
					}
				}
				mu.Unlock()
			}
		})
	}
	takers.Wait()
	if len(holders) != shares || given != shares {
		s.Errorf("%d slots were given %d times, want %d", len(holders), given, shares)
	}
}
