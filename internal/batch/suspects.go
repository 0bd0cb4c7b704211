package batch

import (
	"maps"
	"sync"
	"time"
)

// suspicionLife is how long a key that nobody tries again stays a suspect.
const suspicionLife = 30 * time.Second

// Suspects is a set of keys that may spoil a batch. The zero value is empty.
type Suspects[K comparable] struct {
	mu    sync.Mutex
	since map[K]time.Time
}

// Add makes keys suspects, or renews the suspicion.
func (s *Suspects[K]) Add(keys ...K) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.since == nil {
		s.since = map[K]time.Time{}
	}
	for _, key := range keys {
		s.since[key] = time.Now()
	}
}

// Clear ends the suspicion of keys.
func (s *Suspects[K]) Clear(keys ...K) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range keys {
		delete(s.since, key)
	}
}

// Has reports whether a key is a suspect.
func (s *Suspects[K]) Has(key K) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, found := s.since[key]
	return found
}

// Any forgets old suspicions, and reports whether any is left.
func (s *Suspects[K]) Any() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.since, func(_ K, since time.Time) bool { return time.Since(since) > suspicionLife })
	return len(s.since) > 0
}
