package wallets

import (
	"database/sql"
	"fmt"
	"math"
	"math/rand/v2"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// AppendCredits puts new claims on their way to the wallets. It holds the log's one lock until the transaction
// ends, so it must be the last step.
func AppendCredits(tx sqldb.Session, claims []packet.Winnings) error {
	if len(claims) == 0 {
		return nil
	}
	packed := packet.PackWinnings(claims)
	if err := tx.Exec("UPDATE hb_credit_head SET seq = seq + 1 WHERE id = 1"); err != nil {
		return err
	}
	return tx.Exec("INSERT INTO hb_credits (seq, token, wins) VALUES ((SELECT seq FROM hb_credit_head WHERE id = 1), ?, ?)",
		rand.Int64N(math.MaxInt64), packed)
}

// position is a row of the log. The zero value is before the first.
type position struct{ seq, token int64 }

// isInLog reports whether the database has the very row. If not, either all up to it is written, or it was lost
// in a crash just after it was seen. In both cases the credits up to it must not be counted.
func (p position) isInLog(s sqldb.Session) (found bool, err error) {
	err = s.Scan("SELECT 1 FROM hb_credits WHERE seq = ? AND token = ?", []any{p.seq, p.token}, &found)
	return found, err
}

// eachLogRow visits the rows from a seq on. The row of that seq itself comes without its claims.
func eachLogRow(s sqldb.Session, from int64, visit func(position, []packet.Winnings) error) error {
	const query = "SELECT seq, token, CASE WHEN seq > ? THEN wins END FROM hb_credits WHERE seq >= ? ORDER BY seq"
	return s.Each(query, []any{from, from}, func(rows *sql.Rows) error {
		var row position
		var packed sql.RawBytes
		if err := rows.Scan(&row.seq, &row.token, &packed); err != nil {
			return err
		}
		claims := packet.UnpackWinnings(packed)
		for _, winnings := range claims {
			if winnings.Damaged {
				return fmt.Errorf("row %d of hb_credits: %w", row.seq, packet.ErrDamaged)
			}
		}
		return visit(row, claims)
	})
}

func readWritten(s sqldb.Session, rest string) (map[int]int64, error) {
	written := map[int]int64{}
	return written, s.Each("SELECT bucket, written FROM hb_buckets"+rest, nil, func(rows *sql.Rows) error {
		var bucket, seq int64
		err := rows.Scan(&bucket, &seq)
		written[int(bucket)] = seq
		return err
	})
}
