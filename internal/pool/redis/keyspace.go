package redis

import "hongbao/internal/packet"

// SetKeyspace keeps pools under the given name from now on, apart from those of other ledgers.
// It is safe for concurrent use.
func (s *Store) SetKeyspace(name string) { s.space.Store(&name) }

// In returns a Store with another keyspace, on the same client and breaker.
func (s *Store) In(name string) *Store {
	other := &Store{client: s.client, prefix: s.prefix, Breaker: s.Breaker}
	other.SetKeyspace(name)
	return other
}

// KeyPrefix starts every key of this ledger.
func (s *Store) KeyPrefix() string {
	if name := s.space.Load(); name != nil {
		return s.prefix + *name + ":"
	}
	return s.prefix
}

func (s *Store) key(id packet.ID) string { return s.KeyPrefix() + "pool:" + string(id) }
