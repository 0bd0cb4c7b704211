package wallets

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// Follower is a node's copy of the credits that are not written yet.
type Follower struct {
	db *sqldb.DB
	// Commit runs the transactions that write wallets.
	Commit sqldb.Committer

	count      atomic.Int64
	distrusted atomic.Bool
	fetching   sync.Mutex

	mu   sync.RWMutex
	tail *tail
}

// tail is every credit up to a position, but for some that are written.
type tail struct {
	position position
	buckets  [Buckets]bucket
}

// NewFollower starts empty.
func NewFollower(db *sqldb.DB) *Follower { return &Follower{db: db, Commit: db.Write, tail: &tail{}} }

// Count is how many credits the follower holds.
func (f *Follower) Count() int { return int(f.count.Load()) }

// Seq is that of the last row of the log that the follower has seen.
func (f *Follower) Seq() int64 { return f.position().seq }

func (f *Follower) position() position {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.tail.position
}

var errLostTrack = errors.New("the log does not go on from the last row seen")

// Observer hears of what a Fetch finds, before any Fetch returns. The zero value hears nothing.
type Observer struct {
	Credited func([]packet.Winnings)
	// Missed is for credits that were written and left the log unseen, as during a long stall.
	Missed func()
}

// Fetch reads the new credits.
func (f *Follower) Fetch(ctx context.Context, observer Observer) error {
	f.fetching.Lock()
	defer f.fetching.Unlock()
	last := f.position()
	onTrack := last.seq == 0
	err := eachLogRow(f.db.Read(ctx), last.seq, func(row position, claims []packet.Winnings) error {
		if row == last {
			onTrack = true
			return nil
		}
		if !onTrack || row.seq != last.seq+1 {
			return errLostTrack
		}
		f.mu.Lock()
		f.count.Add(f.tail.add(row, claims))
		f.mu.Unlock()
		if observer.Credited != nil {
			observer.Credited(claims)
		}
		last = row
		return nil
	})
	if errors.Is(err, errLostTrack) || err == nil && (!onTrack || f.distrusted.Load()) {
		err = f.rebuild(ctx)
		if observer.Missed != nil {
			observer.Missed()
		}
	}
	return err
}

// Distrust makes the next Fetch read the whole log anew, after the database has lost something.
func (f *Follower) Distrust() { f.distrusted.Store(true) }

// rebuild lets readers go on with what they have until it is done.
func (f *Follower) rebuild(ctx context.Context) error {
	fresh, count := &tail{}, int64(0)
	err := eachLogRow(f.db.Read(ctx), 0, func(row position, claims []packet.Winnings) error {
		count += fresh.add(row, claims)
		return nil
	})
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.tail = fresh
	f.distrusted.Store(false)
	f.count.Store(count)
	return nil
}

func (t *tail) add(row position, claims []packet.Winnings) (added int64) {
	now := time.Now()
	for i := range claims {
		for _, win := range claims[i].Wins {
			if b := &t.buckets[BucketOf(win.User)]; row.seq > b.written {
				claim := ClaimOf(&claims[i], win)
				b.add(row.seq, &claim, now)
				added++
			}
		}
	}
	t.position = row
	return added
}

// Trim drops the credits that other nodes have written.
func (f *Follower) Trim(ctx context.Context) error {
	if f.Count() == 0 {
		return nil
	}
	t, known := f.snapshot()
	written, err := readWritten(f.db.Read(ctx), "")
	if err != nil || known.compare(written) == 0 {
		return err
	}
	// What was read may not be on disk yet, and a crash must not find the credits dropped. A commit waits for all before it.
	err = f.Commit(ctx, func(tx sqldb.Session) (err error) {
		written, err = readWritten(tx, "")
		return err
	})
	if err != nil {
		return err
	}
	if known.compare(written) > 0 {
		f.Distrust()
		return nil
	}
	f.trim(t, written)
	return nil
}

// snapshot returns the tail, and a copy of it that stays as it is.
func (f *Follower) snapshot() (*tail, *tail) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.tail, new(*f.tail)
}

// compare is above 0 if the tail takes some credit for written that is not, and else below 0 if it holds one that is.
func (t *tail) compare(written map[int]int64) (order int) {
	for number, seq := range written {
		switch b := t.buckets[number]; {
		case seq < b.written:
			return 1
		case b.count > 0 && seq >= b.firstSeq():
			order = -1
		}
	}
	return order
}

// trim reports whether it dropped a credit. It does nothing if the tail has been rebuilt meanwhile.
func (f *Follower) trim(t *tail, written map[int]int64) (dropped bool) {
	now := time.Now()
	for number, seq := range written {
		f.mu.Lock()
		if b := &t.buckets[number]; t == f.tail {
			before := b.count
			b.trim(seq, now)
			f.count.Add(int64(b.count - before))
			dropped = dropped || b.count < before
		}
		f.mu.Unlock()
	}
	return dropped
}

// Of lists a user's credits. Call it before reading their rows, which may meanwhile gain some and never lose any.
func (f *Follower) Of(user string) []Credit {
	f.mu.RLock()
	b := f.tail.buckets[BucketOf(user)]
	f.mu.RUnlock()
	return b.of(user)
}
