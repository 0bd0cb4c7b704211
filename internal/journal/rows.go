package journal

import (
	"context"
	"database/sql"
	"math"
	"math/rand/v2"
	"slices"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// Row is one append: a batch's wins, over many packets. It never changes.
type Row struct {
	ID       RowID
	Winnings []packet.Winnings
}

// RowID is a random writer in its high bits, and a count in its low ones. A writer's rows commit in the order
// of their ids, so the last one seen of each writer tells which rows are new.
type RowID int64

const countBits = 24

// NewWriter draws the id before a writer's first.
func NewWriter() RowID { return RowID(1+rand.Int64N(math.MaxInt64>>countBits-1)) << countBits }

func (id RowID) writer() RowID { return id >> countBits << countBits }

// nextID takes an idle writer. The caller hands it back once its row has committed, and otherwise gives it up.
func (j *Journal) nextID() RowID {
	select {
	case last := <-j.idleWriters:
		if (last + 1).writer() == last.writer() {
			return last + 1
		}
	default:
	}
	return NewWriter() + 1
}

func (j *Journal) handBack(id RowID) {
	select {
	case j.idleWriters <- id:
	default:
	}
}

// Insert writes a row, without regard to any fence.
func Insert(tx sqldb.Session, row Row) error {
	return sqldb.Insert(tx, "hb_journal (id, wins)", "", []Row{row}, func(args []any, r *Row) []any {
		return append(args, int64(r.ID), packet.PackWinnings(r.Winnings))
	})
}

// eachRow goes by id, since a follower takes a writer's row as proof that it has seen the earlier ones.
func (j *Journal) eachRow(ctx context.Context, where string, visit func(Row)) error {
	query := "SELECT id, wins FROM hb_journal" + where + " ORDER BY id"
	return j.db.Read(ctx).Each(query, nil, func(rows *sql.Rows) error {
		var id int64
		var packed sql.RawBytes
		if err := rows.Scan(&id, &packed); err != nil {
			return err
		}
		visit(Row{RowID(id), packet.UnpackWinnings(packed)})
		return nil
	})
}

// EachWinnings visits all that the journal holds. It is short, since settlement is prompt.
// A win that was appended twice comes twice.
func (j *Journal) EachWinnings(ctx context.Context, visit func(packet.Winnings)) error {
	return j.eachRow(ctx, "", func(row Row) {
		for _, winnings := range row.Winnings {
			visit(winnings)
		}
	})
}

// WinsOf reads the unsettled wins of some packets.
func (j *Journal) WinsOf(ctx context.Context, nos []packet.No) (map[packet.No][]packet.Win, error) {
	wins := make(map[packet.No][]packet.Win, len(nos))
	for _, no := range nos {
		wins[no] = nil
	}
	return wins, j.EachWinnings(ctx, func(w packet.Winnings) {
		if known, asked := wins[w.No]; asked {
			wins[w.No] = append(known, w.Wins...)
		}
	})
}

// Delete removes exactly the given rows. Ids commit out of order, so a range could hold rows that nobody has read.
func (j *Journal) Delete(ctx context.Context, ids []RowID) error {
	if len(ids) == 0 {
		return nil
	}
	return j.Commit(ctx, func(tx sqldb.Session) error {
		for chunk := range slices.Chunk(slices.Sorted(slices.Values(ids)), sqldb.MaxList) {
			if err := tx.Exec("DELETE FROM hb_journal WHERE id IN " + sqldb.Numbers(chunk)); err != nil {
				return err
			}
		}
		return nil
	})
}
