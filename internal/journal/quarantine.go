package journal

import (
	"context"
	"database/sql"
	"math"
	"math/rand/v2"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// Quarantine keeps a frozen packet's wins for the operator, so that their rows can leave the journal.
func (j *Journal) Quarantine(ctx context.Context, no packet.No, wins []packet.Win) error {
	return j.Commit(ctx, func(tx sqldb.Session) error {
		return tx.Exec("INSERT INTO hb_quarantine (id, packet_no, win_count, wins) VALUES (?, ?, ?, ?)",
			rand.Int64N(math.MaxInt64), int64(no), len(wins), packet.AppendWins([]byte{}, wins))
	})
}

// KeepDamaged copies a row that cannot be read whole, byte for byte, under the packet number 0.
func (j *Journal) KeepDamaged(ctx context.Context, id RowID) error {
	return j.Commit(ctx, func(tx sqldb.Session) error {
		return tx.Exec("INSERT INTO hb_quarantine (id, packet_no, win_count, wins) SELECT id, 0, 0, wins FROM hb_journal WHERE id = ?"+
			tx.Overwrite("id", "win_count"), int64(id))
	})
}

// Unpaid reads a packet's wins that wait in the journal or were set aside, in the order in which they move.
// A win may come twice. Of a damaged row it returns what can be read.
func (j *Journal) Unpaid(ctx context.Context, no packet.No) ([]packet.Win, error) {
	waiting, err := j.WinsOf(ctx, []packet.No{no})
	if err != nil {
		return nil, err
	}
	wins := waiting[no]
	err = j.db.Read(ctx).Each("SELECT wins FROM hb_quarantine WHERE packet_no = ?", []any{int64(no)}, func(rows *sql.Rows) error {
		var packed sql.RawBytes
		err := rows.Scan(&packed)
		wins, _ = packet.UnpackWins(wins, packed)
		return err
	})
	return wins, err
}

// UnpaidPackets lists the packets for which Unpaid finds something. One may come twice.
func (j *Journal) UnpaidPackets(ctx context.Context) (nos []packet.No, err error) {
	if err := j.EachWinnings(ctx, func(w packet.Winnings) { nos = append(nos, w.No) }); err != nil {
		return nil, err
	}
	setAside, err := sqldb.Column[packet.No](j.db.Read(ctx), "SELECT DISTINCT packet_no FROM hb_quarantine")
	return append(nos, setAside...), err
}
