package journal

import (
	"context"
	"database/sql"
	"math"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// Quarantine moves rows out of settlement's way, and keeps them for the operator.
func (j *Journal) Quarantine(ctx context.Context, rows []Row) error {
	ids := make([]int64, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	return j.db.Write(ctx, func(tx sqldb.Session) error {
		err := sqldb.Insert(tx, "hb_quarantine (id, packet_no, win_count, wins)", tx.Overwrite("id", "win_count"), rows,
			func(args []any, r *Row) []any { return append(args, r.ID, int64(r.No), int64(r.Count), r.Packed) })
		if err != nil {
			return err
		}
		return deleteRows(tx, ids)
	})
}

// SetAside finishes the freezing of a packet, in case a crash cut it short, and returns its quarantined wins.
func (j *Journal) SetAside(ctx context.Context, no packet.No) ([]packet.Win, error) {
	nos := []packet.No{no}
	if err := j.Seal(ctx, nos); err != nil {
		return nil, err
	}
	rows, err := j.Rows(ctx, nos, math.MaxInt32)
	if err == nil {
		err = j.Quarantine(ctx, rows)
	}
	if err != nil {
		return nil, err
	}
	return j.Quarantined(ctx, no)
}

// QuarantinedPackets lists the packets that have wins set aside.
func (j *Journal) QuarantinedPackets(ctx context.Context) ([]packet.No, error) {
	return sqldb.Column[packet.No](j.db.Read(ctx), "SELECT DISTINCT packet_no FROM hb_quarantine")
}

// Quarantined reads the wins of a packet that were set aside. Of a damaged row it returns what can be read.
func (j *Journal) Quarantined(ctx context.Context, no packet.No) (wins []packet.Win, err error) {
	err = j.db.Read(ctx).Each("SELECT wins FROM hb_quarantine WHERE packet_no = ? ORDER BY id", []any{int64(no)}, func(rows *sql.Rows) error {
		var packed sql.RawBytes
		err := rows.Scan(&packed)
		wins, _ = packet.UnpackWins(wins, packed)
		return err
	})
	return wins, err
}
