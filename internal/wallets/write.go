package wallets

import (
	"context"
	"maps"
	"slices"
	"time"

	"hongbao/internal/sqldb"
)

// Backlog is how much of one bucket waits to be written.
type Backlog struct {
	Bucket, Count int
	Since         time.Time
}

// Backlogs lists the buckets that have credits, those that have waited longest first.
func (f *Follower) Backlogs() (backlogs []Backlog) {
	_, t := f.snapshot()
	for number, b := range &t.buckets {
		if b.count > 0 {
			backlogs = append(backlogs, Backlog{number, b.count, b.since})
		}
	}
	slices.SortStableFunc(backlogs, func(a, b Backlog) int { return a.Since.Compare(b.Since) })
	return backlogs
}

// Write puts the credits of some buckets into their wallets' rows, in one transaction. It passes over a bucket
// that another node is writing, or has written since this one last looked. Any node may repeat it.
func (f *Follower) Write(ctx context.Context, numbers []int) (progress bool, err error) {
	f.mu.RLock()
	t, upTo, buckets := f.tail, f.tail.position, make(map[int]bucket, len(numbers))
	count := 0
	for _, number := range numbers {
		buckets[number] = t.buckets[number]
		count += t.buckets[number].count
	}
	f.mu.RUnlock()
	changes := make([]Change, 0, count)
	for number, b := range buckets {
		changes = b.appendChanges(changes, number)
	}
	changes = merge(changes)

	var written map[int]int64
	err = f.Commit(ctx, func(tx sqldb.Session) (err error) {
		if written, err = readWritten(tx, " WHERE bucket IN "+sqldb.Numbers(numbers)+tx.SkipLocked); err != nil {
			return err
		}
		mine := maps.Clone(written)
		maps.DeleteFunc(mine, func(number int, seq int64) bool { return !buckets[number].goesOnFrom(seq) })
		if known, err := upTo.isInLog(tx); err != nil || !known || len(mine) == 0 {
			return err
		}
		for number := range mine {
			written[number] = upTo.seq
		}
		return writeBuckets(tx, mine, upTo.seq, changes)
	})
	if err != nil {
		return false, err
	}
	return f.trim(t, written), nil
}

// goesOnFrom reports whether the bucket holds exactly the credits after a seq.
func (b bucket) goesOnFrom(written int64) bool {
	return b.count > 0 && b.written <= written && written < b.firstSeq()
}

func writeBuckets(tx sqldb.Session, buckets map[int]int64, upTo int64, changes []Change) error {
	isOthers := func(c Change) bool {
		_, mine := buckets[c.bucket]
		return !mine
	}
	if slices.ContainsFunc(changes, isOthers) {
		changes = slices.DeleteFunc(slices.Clone(changes), isOthers)
	}
	if err := writeClaims(tx, changes); err != nil {
		return err
	}
	return tx.Exec("UPDATE hb_buckets SET written = ? WHERE bucket IN "+sqldb.Numbers(slices.Sorted(maps.Keys(buckets))), upTo)
}

func writeClaims(tx sqldb.Session, changes []Change) error {
	if err := upsert(tx, changes, addBalance+", recent = "+tx.Concat("hb_wallets.recent", "new(recent)")); err != nil {
		return err
	}
	return moveToHistory(tx, changes)
}

// Prune deletes the oldest rows of the log, as far as they are written.
// The last row stays, so that a follower can tell that it is on track.
func (f *Follower) Prune(ctx context.Context) error {
	for {
		if more, err := f.pruneSome(ctx); err != nil || !more {
			return err
		}
	}
}

func (f *Follower) pruneSome(ctx context.Context) (more bool, err error) {
	const rowsAtOnce = 20
	_, t := f.snapshot()
	needed := t.position.seq
	for _, b := range &t.buckets {
		if b.count > 0 {
			needed = min(needed, b.firstSeq())
		}
	}
	oldest := needed
	if err := f.db.Read(ctx).Scan("SELECT seq FROM hb_credits ORDER BY seq LIMIT 1", nil, &oldest); err != nil || oldest >= needed {
		return false, err
	}
	err = f.Commit(ctx, func(tx sqldb.Session) error {
		written, err := readWritten(tx, "")
		if err != nil || t.compare(written) > 0 {
			return err
		}
		if known, err := t.position.isInLog(tx); err != nil || !known {
			return err
		}
		more = oldest+rowsAtOnce < needed
		return tx.Exec("DELETE FROM hb_credits WHERE seq < ?", min(needed, oldest+rowsAtOnce))
	})
	return more, err
}

// WriteAll catches up with the log and writes it, for a command that runs without a node.
func (f *Follower) WriteAll(ctx context.Context) error {
	const bucketsAtOnce = 8
	if err := f.Fetch(ctx, Observer{}); err != nil {
		return err
	}
	if err := f.Trim(ctx); err != nil {
		return err
	}
	for backlogs := range slices.Chunk(f.Backlogs(), bucketsAtOnce) {
		numbers := make([]int, len(backlogs))
		for i, backlog := range backlogs {
			numbers[i] = backlog.Bucket
		}
		if _, err := f.Write(ctx, numbers); err != nil {
			return err
		}
	}
	return f.Prune(ctx)
}
