package ledger

import (
	"context"
	"maps"
	"slices"

	"hongbao/internal/admin"
	"hongbao/internal/outbox"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
	"hongbao/internal/timeline"
)

// Hold is how the books are stopped after they have gone back in time.
type Hold struct {
	Actor, Cause string
	// EndTimeline may find that there is no need, and then nothing is held.
	EndTimeline func(sqldb.Session) (needed bool, err error)
	// EditSettings sets the hold in the stored settings.
	EditSettings func(document []byte) ([]byte, error)
}

// doubtLivePackets assigns doubt first, because MySQL assigns from left to right.
const doubtLivePackets = "UPDATE hb_progress SET doubt = CASE WHEN due_at < " +
	"(SELECT expires_at FROM hb_packets p WHERE p.packet_no = hb_progress.packet_no) THEN 'cancelled' ELSE state END, " +
	"state = 'frozen', due_at = 0 WHERE state IN ('open', 'paused')"

// Hold starts a new timeline, puts every live packet in doubt and voids the cursors of events, all at once.
func (l *Ledger) Hold(ctx context.Context, hold Hold) (held bool, err error) {
	write := func(tx sqldb.Session) error {
		if held, err = hold.EndTimeline(tx); err != nil || !held {
			return err
		}
		if err := tx.Exec(doubtLivePackets); err != nil {
			return err
		}
		if err := outbox.NewEra(tx, timeline.NewID()); err != nil {
			return err
		}
		action := admin.Action{Actor: hold.Actor, Name: "hold"}
		return admin.EditSettings(tx, l.now, action, func(_ int64, document []byte) ([]byte, string, error) {
			document, err := hold.EditSettings(document)
			return document, hold.Cause, err
		})
	}
	err = sqldb.RetryLocked(ctx, func() error { return l.db.Write(ctx, write) })
	return held && err == nil, err
}

// CountDoubtful counts the packets in doubt.
func (l *Ledger) CountDoubtful(ctx context.Context) (count int, err error) {
	err = l.db.Read(ctx).Scan("SELECT COUNT(*) FROM hb_progress"+l.db.Using("hb_progress_by_state")+
		" WHERE state = 'frozen' AND doubt <> ''", nil, &count)
	return count, err
}

// NoteAnswered keeps a node's word that it has answered slots up to these marks, for recovery to be checked against.
func (l *Ledger) NoteAnswered(ctx context.Context, slotMarks map[packet.No]int) error {
	return l.db.Write(ctx, func(tx sqldb.Session) error {
		higher := tx.Upsert("packet_no",
			"slot_mark = CASE WHEN new(slot_mark) > hb_answered.slot_mark THEN new(slot_mark) ELSE hb_answered.slot_mark END")
		return sqldb.Insert(tx, "hb_answered (packet_no, slot_mark)", higher, slices.Sorted(maps.Keys(slotMarks)),
			func(args []any, no *packet.No) []any { return append(args, int64(*no), slotMarks[*no]) })
	})
}

// Answered reads the highest mark that NoteAnswered was given for a packet.
func (l *Ledger) Answered(ctx context.Context, no packet.No) (slotMark int, err error) {
	err = l.db.Read(ctx).Scan("SELECT slot_mark FROM hb_answered WHERE packet_no = ?", []any{int64(no)}, &slotMark)
	return slotMark, err
}

// Release ends the doubt about a packet. It goes on as it was or, if it cannot, is closed and its rest refunded.
// The fence of the first kind must be void, and of the second sealed.
func (l *Ledger) Release(ctx context.Context, no packet.No) error {
	return l.changeDoubtful(ctx, no, func(tx sqldb.Session, s *packet.Status) error {
		if s.RefundedAmount > 0 {
			return nil // its refund has been paid, so the rest was won
		}
		s.EndDoubt(l.now())
		if err := tx.Exec("DELETE FROM hb_answered WHERE packet_no = ?", int64(no)); err != nil {
			return err
		}
		return l.payRefunds(tx, []packet.Status{*s})
	})
}

// changeDoubtful calls change with the packet locked, if it is in doubt.
func (l *Ledger) changeDoubtful(ctx context.Context, no packet.No, change func(sqldb.Session, *packet.Status) error) error {
	return l.db.Write(ctx, func(tx sqldb.Session) error {
		statuses, err := lockStatuses(tx, []packet.No{no}, tx.ForUpdate)
		if err != nil || len(statuses) == 0 || !statuses[0].InDoubt() {
			return err
		}
		return change(tx, &statuses[0])
	})
}
