// Package memory keeps pools in this process.
package memory

import (
	"context"
	"hash/maphash"
	"sync"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/pool"
)

// Store is a pool.Store for a single node.
type Store struct {
	seeds [2]maphash.Seed

	mu    sync.RWMutex
	pools map[packet.ID]*slots
}

// digest stands for a user, or a user and a ticket: 128 bits under secret seeds. Unlike strings,
// digests cost the same for every id and give the garbage collector nothing to scan.
type digest [4]uint32

type slots struct {
	expiry *time.Timer

	mu       sync.Mutex
	position pool.Position
	gaps     []int
	holders  map[digest]uint32 // by user and ticket: the slot
	held     map[digest]uint32 // by user: how many slots, not counting that of ticket 0
}

// New makes an empty store.
func New() *Store {
	return &Store{seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, pools: map[packet.ID]*slots{}}
}

// Take implements pool.Store.
func (s *Store) Take(_ context.Context, takes []pool.Take) []pool.Taken {
	answers := make([]pool.Taken, len(takes))
	for i, take := range takes {
		s.mu.RLock()
		p := s.pools[take.ID]
		s.mu.RUnlock()
		answers[i] = s.take(p, take)
	}
	return answers
}

func (s *Store) take(p *slots, take pool.Take) pool.Taken {
	if p == nil {
		return pool.Taken{Err: pool.ErrStale}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.position.Epoch == take.Seen.Epoch && p.position.Cursor < take.Seen.Cursor {
		return pool.Taken{Err: pool.ErrStale}
	}
	grants := make([]pool.Grant, len(take.Claimants))
	for i, who := range take.Claimants {
		user := s.digest(who.User)
		slot, holds := p.holders[user.with(who.Ticket)]
		switch {
		case holds:
			grants[i] = pool.Grant{Kind: pool.Earlier, Slot: int(slot)}
		case p.count(user, who.Ticket) >= take.Cap:
			grants[i].Kind = pool.Capped
		case p.position.Cursor >= take.Released:
			grants[i].Kind = pool.Empty
		default:
			grants[i] = pool.Grant{Kind: pool.Fresh, Slot: p.lowestFree()}
			p.give(user, who.Ticket, grants[i].Slot)
		}
	}
	return pool.Taken{Position: p.position, Grants: grants}
}

// count is how many slots a user holds who has none under the given ticket. Ticket 0 is looked up
// rather than counted, so that plain packets need only one map.
func (p *slots) count(user digest, ticket int) int {
	n := int(p.held[user])
	if ticket != 0 {
		if _, holds := p.holders[user]; holds {
			n++
		}
	}
	return n
}

func (p *slots) lowestFree() int {
	if len(p.gaps) == 0 {
		return p.position.Cursor
	}
	slot := p.gaps[0]
	p.gaps = p.gaps[1:]
	return slot
}

func (p *slots) give(user digest, ticket, slot int) {
	p.position.Cursor++
	p.holders[user.with(ticket)] = uint32(slot)
	if ticket != 0 {
		p.held[user]++
	}
}

// Load implements pool.Store.
func (s *Store) Load(_ context.Context, loads []pool.Load) []error {
	for _, load := range loads {
		p := &slots{
			position: pool.Position{Epoch: load.Epoch},
			gaps:     load.Gaps(),
			holders:  make(map[digest]uint32, len(load.Holders)),
			held:     map[digest]uint32{},
		}
		for _, holder := range load.Holders {
			p.give(s.digest(holder.User), holder.Ticket, holder.Slot)
		}
		id := load.ID // the timer must not keep the holders alive
		s.mu.Lock()
		s.remove(id)
		s.pools[id] = p
		p.expiry = time.AfterFunc(load.Life, func() { _ = s.Remove(context.Background(), []packet.ID{id}) })
		s.mu.Unlock()
	}
	return make([]error, len(loads))
}

// Remove implements pool.Store.
func (s *Store) Remove(_ context.Context, ids []packet.ID) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range ids {
		s.remove(id)
	}
	return nil
}

func (s *Store) remove(id packet.ID) {
	if p := s.pools[id]; p != nil {
		p.expiry.Stop()
		delete(s.pools, id)
	}
}

func (s *Store) digest(user string) digest {
	a, b := maphash.String(s.seeds[0], user), maphash.String(s.seeds[1], user)
	return digest{uint32(a), uint32(a >> 32), uint32(b), uint32(b >> 32)}
}

func (d digest) with(ticket int) digest {
	d[0] ^= uint32(ticket)
	return d
}
