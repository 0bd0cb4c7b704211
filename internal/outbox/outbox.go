// Package outbox keeps the events in the ledger's database: their order, and how far each sink has come.
package outbox

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// rowEvents bounds a row of the outbox, so that a reader of one page need not unpack a whole settlement.
const rowEvents, rowsAtOnce = 1000, 500

// Outbox is the events in one database.
type Outbox struct {
	db     *sqldb.DB
	commit sqldb.Committer
	now    func() time.Time
}

// New uses a database that has the ledger schema. Positions are given through commit, since their loss must be noticed.
func New(db *sqldb.DB, commit sqldb.Committer, now func() time.Time) *Outbox {
	return &Outbox{db: db, commit: commit, now: now}
}

// Publish writes events in the transaction that moves their money.
func Publish(tx sqldb.Session, now time.Time, events []packet.Event) error {
	nowUs := now.UnixMicro()
	runs := slices.Collect(slices.Chunk(events, rowEvents))
	return sqldb.Insert(tx, "hb_outbox (end_position, created_at, event_count, events)", "", runs,
		func(args []any, run *[]packet.Event) []any {
			return append(args, 0, nowUs, len(*run), packet.PackEvents(*run))
		})
}

// NewEra voids every cursor, in the transaction that holds the books.
func NewEra(tx sqldb.Session, era int64) error {
	return tx.Exec("UPDATE hb_feed SET era = ? WHERE id = 1", era)
}

// Feed is the range of the events that are kept. A position counts events from the first that ever was.
type Feed struct {
	First, Next int64
	// Era changes at a hold, after which positions are given out a second time.
	Era int64
}

// Feed reads the range of the events that have a position.
func (o *Outbox) Feed(ctx context.Context) (Feed, error) { return readFeed(o.db.Read(ctx), "") }

func readFeed(s sqldb.Session, lock string) (f Feed, err error) {
	err = s.Scan("SELECT first_position, next_position, era FROM hb_feed WHERE id = 1"+lock, nil,
		&f.First, &f.Next, &f.Era)
	return f, err
}

type outboxRow struct{ id, count, end, createdAt int64 }

func readOutbox(s sqldb.Session, where string, limit int) ([]outboxRow, error) {
	return sqldb.All(s, func(r *outboxRow) []any { return []any{&r.id, &r.count, &r.end, &r.createdAt} },
		"SELECT id, event_count, end_position, created_at FROM hb_outbox"+s.Using("hb_outbox_by_position")+
			" WHERE "+where+" ORDER BY end_position, id LIMIT ?", limit)
}

// Sequence gives positions to the events that have been committed. Rows commit out of the order of their ids,
// so a reader of ids would skip some. Positions are given only afterwards, under one lock, and so have no gaps.
func (o *Outbox) Sequence(ctx context.Context) error {
	rows, err := readOutbox(o.db.Read(ctx), "end_position = 0", 1)
	for more := len(rows) > 0; more && err == nil; more = len(rows) == rowsAtOnce {
		err = o.commit(ctx, func(tx sqldb.Session) (err error) {
			rows, err = sequence(tx)
			return err
		})
	}
	return err
}

func sequence(tx sqldb.Session) (rows []outboxRow, err error) {
	feed, err := readFeed(tx, tx.ForUpdate)
	if err != nil {
		return nil, err
	}
	if rows, err = readOutbox(tx, "end_position = 0", rowsAtOnce); err != nil || len(rows) == 0 {
		return nil, err
	}
	// A row that was overtaken gets the time of the one before it, so that times rise with positions.
	var latest int64
	err = tx.Scan("SELECT created_at FROM hb_outbox"+tx.Using("hb_outbox_by_position")+
		" WHERE end_position = ? AND end_position > 0", []any{feed.Next}, &latest)
	if err != nil {
		return nil, err
	}
	positions, times := map[int64]int64{}, map[int64]int64{}
	for _, row := range rows {
		feed.Next += row.count
		positions[row.id] = feed.Next
		latest = max(latest, row.createdAt)
		if row.createdAt < latest {
			times[row.id] = latest
		}
	}
	if err := setInOutbox(tx, "end_position", positions); err != nil {
		return nil, err
	}
	if err := setInOutbox(tx, "created_at", times); err != nil {
		return nil, err
	}
	return rows, tx.Exec("UPDATE hb_feed SET next_position = ? WHERE id = 1", feed.Next)
}

func setInOutbox(tx sqldb.Session, column string, byID map[int64]int64) error {
	if len(byID) == 0 {
		return nil
	}
	var cases strings.Builder
	ids := slices.Sorted(maps.Keys(byID))
	for _, id := range ids {
		fmt.Fprintf(&cases, " WHEN %d THEN %d", id, byID[id])
	}
	return tx.Exec("UPDATE hb_outbox SET " + column + " = CASE id" + cases.String() +
		" END WHERE id IN " + sqldb.Numbers(ids))
}

// Events reads up to limit events from a position on. It returns none if that position is not kept.
func (o *Outbox) Events(ctx context.Context, from int64, limit int) (events []packet.Event, err error) {
	query := "SELECT end_position - event_count, events FROM hb_outbox" + o.db.Using("hb_outbox_by_position") +
		" WHERE end_position > ? AND end_position < ? ORDER BY end_position"
	first := int64(-1)
	err = o.db.Read(ctx).Each(query, []any{from, from + int64(limit) + rowEvents}, func(rows *sql.Rows) error {
		var start int64
		var packed sql.RawBytes
		if err := rows.Scan(&start, &packed); err != nil {
			return err
		}
		if first < 0 {
			first, events = start, make([]packet.Event, 0, limit)
		}
		if start >= from+int64(limit) {
			return nil // the query cannot tell where a row starts
		}
		if start != first+int64(len(events)) {
			return fmt.Errorf("the outbox has a gap before event %d: %w", start, packet.ErrDamaged)
		}
		events, err = packet.UnpackEvents(events, packed)
		return err
	})
	if err != nil || first < 0 || first > from {
		return nil, err
	}
	events = events[min(int(from-first), len(events)):]
	return events[:min(limit, len(events))], nil
}

// PositionAt finds a position before which no kept event is from the given time or later.
func (o *Outbox) PositionAt(ctx context.Context, t time.Time) (int64, error) {
	read := o.db.Read(ctx)
	feed, err := readFeed(read, "")
	if err != nil {
		return 0, err
	}
	return positionAt(read, feed, t)
}

func positionAt(s sqldb.Session, feed Feed, t time.Time) (position int64, err error) {
	const clockSlack = 50 * time.Millisecond // between the node that dated an event and the one that wrote it
	// Times rise with positions, so the rows of the first time from then on hold the answer.
	from, until := t.Add(-clockSlack).UnixMicro(), int64(math.MaxInt64)
	since := " FROM hb_outbox" + s.Using("hb_outbox_by_time") + " WHERE end_position + 0 > 0 AND created_at >= ?"
	if err := s.Scan("SELECT created_at"+since+" ORDER BY created_at LIMIT 1", []any{from}, &until); err != nil {
		return 0, err
	}
	err = s.Scan("SELECT COALESCE(MIN(end_position - event_count), ?)"+since+" AND created_at <= ?",
		[]any{feed.Next, from, until}, &position)
	return min(position, feed.Next), err
}

// PruneEvents deletes the oldest events, as far as they are older than a time and every sink has delivered them.
func (o *Outbox) PruneEvents(ctx context.Context, before time.Time) error {
	oldest, err := readOutbox(o.db.Read(ctx), "end_position > 0", 1)
	for more := len(oldest) > 0 && oldest[0].createdAt < before.UnixMicro(); more && err == nil && ctx.Err() == nil; {
		err = o.db.Write(ctx, func(tx sqldb.Session) (err error) {
			more, err = pruneEvents(tx, before)
			return err
		})
	}
	return err
}

func pruneEvents(tx sqldb.Session, before time.Time) (more bool, err error) {
	feed, err := readFeed(tx, tx.ForUpdate) // a replay takes this lock too
	if err != nil {
		return false, err
	}
	var delivered int64
	err = tx.Scan("SELECT COALESCE(MIN(next_position), ?) FROM hb_sinks", []any{feed.Next}, &delivered)
	if err != nil {
		return false, err
	}
	rows, err := readOutbox(tx, "end_position > 0", rowsAtOnce)
	var ids []int64
	for _, row := range rows {
		if row.end > delivered || row.createdAt >= before.UnixMicro() {
			break
		}
		ids = append(ids, row.id)
		feed.First = row.end
	}
	if err != nil || len(ids) == 0 {
		return false, err
	}
	if err := tx.Exec("DELETE FROM hb_outbox WHERE id IN " + sqldb.Numbers(ids)); err != nil {
		return false, err
	}
	return len(ids) == rowsAtOnce, tx.Exec("UPDATE hb_feed SET first_position = ? WHERE id = 1", feed.First)
}
