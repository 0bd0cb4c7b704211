// Package limit holds rates, bans and address lists.
package limit

import (
	"hash/maphash"
	"sync"
	"time"
)

const (
	// The table has a fixed size, 10 MB. A newcomer takes the place of the idlest of its set.
	sets, ways = 1 << 15, 8
	// maxDebt, in periods, bounds how long an overshoot between nodes is paid back.
	maxDebt = 3
	// strikeMemory is how many periods without a strike wipe the slate.
	strikeMemory = 30
	maxReports   = 10_000
)

// Rule allows Count events in each Period, evenly refilled. With a Count of 0 it allows all.
type Rule struct {
	Count  int
	Period time.Duration
	// A strike is a period in which a key was refused Count times: it came at twice its rate.
	// BanAfter strikes bring a ban for BanFor. With 0 there are no bans.
	BanAfter int
	BanFor   time.Duration
}

// Key names who is counted, within a kind such as 'u' for users.
type Key struct {
	Kind byte
	Name string
}

// Limiter keeps a token bucket for each key that was active lately.
type Limiter struct {
	seed  maphash.Seed
	start time.Time
	table []set
	// OnBan, if set before use, hears of each ban.
	OnBan func(Key, time.Duration)

	mu      sync.Mutex
	reports map[Key]report // waiting for other nodes to hear of them; nil if there are none
}

type set struct {
	sync.Mutex
	buckets [ways]bucket
}

// bucket times count from the limiter's start.
type bucket struct {
	hash       uint64
	fullAt     time.Duration // when the bucket is full again; a ban is a long debt
	periodFrom time.Duration
	unreported int32 // allowed in this period, and not yet told to other nodes
	refused    int32 // in this period
	strikes    int16
	calm       int16 // periods since the last strike
}

// New makes a limiter for one node. See Share.
func New() *Limiter {
	return &Limiter{seed: maphash.MakeSeed(), start: time.Now(), table: make([]set, sets)}
}

// Allow counts up to n events, and returns how many of them the rule allows and, if not all, how long to wait.
func (l *Limiter) Allow(rule Rule, key Key, n int) (allowed int, wait time.Duration) {
	if rule.Count == 0 {
		return n, 0
	}
	l.with(key, func(b *bucket, now time.Duration) {
		allowed = min(n, b.room(rule, now))
		l.spend(b, rule, key, allowed, now)
		if allowed < n {
			l.refuse(b, rule, key, n-allowed, now)
			wait = b.fullAt - now - rule.Period + rule.each()
		}
	})
	return allowed, wait
}

// AllowGuess counts only wrong guesses, but once they are used up it refuses the right one too.
func (l *Limiter) AllowGuess(rule Rule, key Key, wrong bool) (allowed bool) {
	l.with(key, func(b *bucket, now time.Duration) {
		if allowed = b.room(rule, now) > 0; allowed && wrong {
			l.spend(b, rule, key, 1, now)
		}
	})
	return allowed
}

func (r Rule) each() time.Duration { return max(r.Period/time.Duration(r.Count), 1) }

func (l *Limiter) with(key Key, use func(b *bucket, now time.Duration)) {
	hash, now := maphash.String(l.seed, key.Name)^uint64(key.Kind)<<56, time.Since(l.start)
	s := &l.table[hash%sets]
	s.Lock()
	defer s.Unlock()
	chosen := &s.buckets[0]
	for i := range s.buckets {
		if b := &s.buckets[i]; b.hash == hash {
			use(b, now)
			return
		} else if b.fullAt < chosen.fullAt {
			chosen = b
		}
	}
	*chosen = bucket{hash: hash, periodFrom: now}
	use(chosen, now)
}

// room brings the bucket up to now, and returns how many events it has room for.
func (b *bucket) room(rule Rule, now time.Duration) int {
	if periods := (now - b.periodFrom) / rule.Period; periods > 0 {
		b.periodFrom, b.unreported, b.refused = now, 0, 0
		if b.calm += int16(min(periods, strikeMemory)); b.calm >= strikeMemory {
			b.strikes, b.calm = 0, 0
		}
	}
	b.fullAt = max(b.fullAt, now)
	return int(max(rule.Period-(b.fullAt-now), 0) / rule.each())
}

func (l *Limiter) spend(b *bucket, rule Rule, key Key, n int, now time.Duration) {
	b.fullAt = max(b.fullAt, now) + time.Duration(n)*rule.each()
	// Most users stay far below their rate, and other nodes need never hear of them.
	if b.unreported += int32(n); int(b.unreported) > rule.Count/8 {
		l.report(key, report{spent: time.Duration(b.unreported) * rule.each(), ceiling: maxDebt * rule.Period})
		b.unreported = 0
	}
}

func (l *Limiter) refuse(b *bucket, rule Rule, key Key, n int, now time.Duration) {
	if banned := b.fullAt-now > maxDebt*rule.Period; rule.BanAfter == 0 || banned || int(b.refused) >= rule.Count {
		return
	}
	if b.refused += int32(n); int(b.refused) < rule.Count {
		return
	}
	if b.strikes, b.calm = b.strikes+1, 0; int(b.strikes) >= rule.BanAfter {
		b.strikes, b.fullAt = 0, now+rule.Period+rule.BanFor
		l.report(key, report{ban: rule.Period + rule.BanFor})
		if l.OnBan != nil {
			l.OnBan(key, rule.BanFor)
		}
	}
}
