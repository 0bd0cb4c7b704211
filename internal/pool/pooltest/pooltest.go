// Package pooltest holds every pool.Store to the same contract.
package pooltest

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/pool"
)

// Run tests a store, which need not be empty.
func Run(t *testing.T, store pool.Store) {
	for name, test := range map[string]func(subject){
		"SlotsGoOutInOrderUntilNoneIsLeft":   slotsGoOutInOrder,
		"OnlyReleasedSlotsGoOut":             onlyReleasedSlotsGoOut,
		"CapCountsAllOfAUsersTickets":        capCountsAllTickets,
		"LoadedTicketsCountTowardsTheCap":    loadedTicketsCount,
		"UserWithManyWinsKeepsEachAndTheCap": manyWinsOfOneUser,
		"GapsGoOutFirst":                     gapsGoOutFirst,
		"LargeLoadKeepsEveryHolderAndGap":    largeLoadKeepsAll,
		"UserIDsAreComparedByteForByte":      userIDsAreBytes,
		"LoadReplacesThePool":                loadReplaces,
		"PoolBehindTheSeenCursorIsStale":     poolBehindIsStale,
		"RemovedPoolIsStaleAndFailsAlone":    removedPoolFailsAlone,
		"PoolIsFreedAtTheEndOfItsLife":       poolIsFreed,
		"ConcurrentTakesGiveEachSlotOnce":    concurrentTakes,
		"RandomStepsAgreeWithASimplerModel":  agreesWithModel,
	} {
		t.Run(name, func(t *testing.T) { test(newSubject(t, store)) })
	}
}

// epoch has more digits than a Lua number keeps.
const epoch pool.Epoch = 1<<63 - 2

// subject is one pool under test.
type subject struct {
	*testing.T
	store pool.Store
	id    packet.ID
}

func newSubject(t *testing.T, store pool.Store) subject {
	return subject{t, store, packet.NewID(packet.NewNo(time.Now()))}
}

func (s subject) load(epoch pool.Epoch, holders ...packet.Win) {
	s.Helper()
	if err := s.store.Load(s.Context(), []pool.Load{{ID: s.id, Epoch: epoch, Holders: holders, Life: time.Minute}})[0]; err != nil {
		s.Fatal(err)
	}
}

func (s subject) take(take pool.Take) pool.Taken {
	take.ID = s.id
	return s.store.Take(s.Context(), []pool.Take{take})[0]
}

func (s subject) want(take pool.Take, grants ...pool.Grant) pool.Position {
	s.Helper()
	taken := s.take(take)
	if taken.Err != nil || len(taken.Grants) != len(grants) {
		s.Fatalf("got %d grants and error %v, want %d grants", len(taken.Grants), taken.Err, len(grants))
	}
	for i, grant := range grants {
		if taken.Grants[i] != grant {
			s.Fatalf("%+v got %+v, want %+v", take.Claimants[i], taken.Grants[i], grant)
		}
	}
	return taken.Position
}

func (s subject) wantStale(take pool.Take) {
	s.Helper()
	if taken := s.take(take); !errors.Is(taken.Err, pool.ErrStale) {
		s.Fatalf("got %+v, want a stale pool", taken)
	}
}

// plain is a take from a packet with the given number of shares.
func plain(shares int, users ...string) pool.Take {
	take := pool.Take{Cap: 1, Released: shares}
	for _, user := range users {
		take.Claimants = append(take.Claimants, packet.Claimant{User: user})
	}
	return take
}

// drops is one user's take from a rain with a cap of 2 and slots to spare.
func drops(user string, tickets ...int) pool.Take {
	take := pool.Take{Cap: 2, Released: 100}
	for _, ticket := range tickets {
		take.Claimants = append(take.Claimants, packet.Claimant{User: user, Ticket: ticket})
	}
	return take
}

func holder(user string, ticket, slot int) packet.Win {
	return packet.Win{Claimant: packet.Claimant{User: user, Ticket: ticket}, Slot: slot}
}

func crowd(prefix string, size int) []string {
	users := slices.Repeat([]string{prefix}, size)
	for i := range users {
		users[i] += fmt.Sprint(i)
	}
	return users
}

func fresh(slot int) pool.Grant   { return pool.Grant{Kind: pool.Fresh, Slot: slot} }
func earlier(slot int) pool.Grant { return pool.Grant{Kind: pool.Earlier, Slot: slot} }

var empty, capped = pool.Grant{Kind: pool.Empty}, pool.Grant{Kind: pool.Capped}
