package journal

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

func (j *Journal) byPacket() string { return "hb_journal" + j.db.Using("hb_journal_by_packet") }

// Backlog is how much of one packet waits for settlement.
type Backlog struct {
	No         packet.No
	Rows, Wins int
}

// Backlogs lists all the packets that have rows.
func (j *Journal) Backlogs(ctx context.Context) ([]Backlog, error) {
	return sqldb.All(j.db.Read(ctx), func(b *Backlog) []any { return []any{&b.No, &b.Rows, &b.Wins} },
		"SELECT packet_no, COUNT(*), SUM(win_count) FROM "+j.byPacket()+" GROUP BY packet_no")
}

// Unsettled picks out the packets that have rows.
func (j *Journal) Unsettled(ctx context.Context, among []packet.No) ([]packet.No, error) {
	return sqldb.Column[packet.No](j.db.Read(ctx),
		"SELECT DISTINCT packet_no FROM "+j.byPacket()+" WHERE packet_no IN "+sqldb.Numbers(among))
}

// Depth returns how many wins wait in all, and when the oldest was won.
func (j *Journal) Depth(ctx context.Context) (wins int, oldest time.Time, err error) {
	read := j.db.Read(ctx)
	if err := read.Scan("SELECT COALESCE(SUM(win_count), 0) FROM "+j.byPacket(), nil, &wins); err != nil {
		return 0, oldest, err
	}
	var packed []byte
	err = read.Scan("SELECT wins FROM hb_journal ORDER BY id LIMIT 1", nil, &packed)
	if first, _ := packet.UnpackWins(nil, packed); len(first) > 0 {
		oldest = first[0].At()
	}
	return wins, oldest, err
}

// Row is one append of one packet.
type Row struct {
	ID     int64
	No     packet.No
	Count  int
	Packed []byte // see packet.UnpackWins
}

// Rows reads up to limit rows of the packets, each packet's oldest first.
func (j *Journal) Rows(ctx context.Context, nos []packet.No, limit int) ([]Row, error) {
	return sqldb.All(j.db.Read(ctx), func(r *Row) []any { return []any{&r.ID, &r.No, &r.Count, &r.Packed} },
		"SELECT id, packet_no, win_count, wins FROM "+j.byPacket()+" WHERE packet_no IN "+sqldb.Numbers(nos)+
			" ORDER BY packet_no, id LIMIT ?", limit)
}

// EachWins passes all the unsettled wins of the packets to visit, which must not keep the slice.
// A win that was appended twice comes twice.
func (j *Journal) EachWins(ctx context.Context, nos []packet.No, visit func(packet.No, []packet.Win)) error {
	var wins []packet.Win
	query := "SELECT packet_no, wins FROM " + j.byPacket() + " WHERE packet_no IN " + sqldb.Numbers(nos)
	return j.db.Read(ctx).Each(query, nil, func(rows *sql.Rows) (err error) {
		var no packet.No
		var packed sql.RawBytes
		if err := rows.Scan(&no, &packed); err != nil {
			return err
		}
		if wins, err = packet.UnpackWins(wins[:0], packed); err == nil {
			visit(no, wins)
		}
		return err
	})
}

// Delete removes exactly the given rows. Ids commit out of order, so a range could hold rows that nobody has read.
func (j *Journal) Delete(ctx context.Context, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	return j.Commit(ctx, func(tx sqldb.Session) error { return deleteRows(tx, ids) })
}

func deleteRows(tx sqldb.Session, ids []int64) error {
	for chunk := range slices.Chunk(slices.Sorted(slices.Values(ids)), sqldb.MaxList) {
		if err := tx.Exec("DELETE FROM hb_journal WHERE id IN " + sqldb.Numbers(chunk)); err != nil {
			return err
		}
	}
	return nil
}
