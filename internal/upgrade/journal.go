package upgrade

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// journalPageBytes is about 10,000 wins. A page becomes one row of the new journal.
const journalPageBytes = 256 << 10

// oldRow is one append of one packet.
type oldRow struct {
	id, count int64
	no        packet.No
	packed    []byte
}

func journalSteps(ctx context.Context, ledgerDB *sqldb.DB) []step {
	books := ledger.New(ledgerDB, time.Now)
	page := func(tx sqldb.Session, after key) (int, key, error) {
		rows, err := readOldRows(tx, after.Number)
		if err != nil || len(rows) == 0 {
			return 0, after, err
		}
		return len(rows), key{Number: rows[len(rows)-1].id}, copyWins(ctx, tx, books, rows)
	}
	return []step{{"copying unsettled wins", "SELECT COUNT(*) FROM hb_old_journal", page}}
}

// readOldRows looks at the sizes first, since a row may hold one win or thousands.
func readOldRows(tx sqldb.Session, afterID int64) ([]oldRow, error) {
	type size struct{ id, bytes int64 }
	sizes, err := sqldb.All(tx, func(s *size) []any { return []any{&s.id, &s.bytes} },
		"SELECT id, LENGTH(wins) FROM hb_old_journal WHERE id > ? ORDER BY id LIMIT ?", afterID, sqldb.MaxList)
	if err != nil {
		return nil, err
	}
	lastID, bytes := afterID, int64(0)
	for i := 0; i < len(sizes) && bytes < journalPageBytes; i++ {
		lastID = sizes[i].id
		bytes += sizes[i].bytes
	}
	return sqldb.All(tx, func(r *oldRow) []any { return []any{&r.id, &r.no, &r.count, &r.packed} },
		"SELECT id, packet_no, win_count, wins FROM hb_old_journal WHERE id > ? AND id <= ? ORDER BY id",
		afterID, lastID)
}

func copyWins(ctx context.Context, tx sqldb.Session, books *ledger.Ledger, rows []oldRow) error {
	nos := make([]packet.No, len(rows))
	for i, row := range rows {
		nos[i] = row.no
	}
	outlines, err := books.Outlines(ctx, nos)
	if err != nil {
		return err
	}
	known := make(map[packet.No]bool, len(outlines))
	for _, outline := range outlines {
		known[outline.No] = true
	}
	wins := map[packet.No][]packet.Win{}
	for _, row := range rows {
		more, damage := packet.UnpackWins(wins[row.no], row.packed)
		if damage == nil && known[row.no] {
			wins[row.no] = more
		} else if err := setAside(ctx, tx, books, row); err != nil {
			return err
		}
	}
	var merged []packet.Winnings
	for _, outline := range outlines {
		if own := wins[outline.No]; len(own) > 0 {
			merged = append(merged, outline.Winnings(own))
		}
	}
	return appendRow(tx, merged)
}

// appendRow gives all the copied rows one writer, because a follower's query names each writer.
func appendRow(tx sqldb.Session, winnings []packet.Winnings) error {
	if len(winnings) == 0 {
		return nil
	}
	last := journal.NewWriter()
	if err := tx.Scan("SELECT id FROM hb_journal ORDER BY id DESC LIMIT 1", nil, &last); err != nil {
		return err
	}
	return journal.Insert(tx, journal.Row{ID: last + 1, Winnings: winnings})
}

// setAside does what settlement does with a row that is damaged or has no packet: it freezes, seals, and keeps the
// bytes for the operator. The freezing commits first, or the packet could look settled and be refunded.
func setAside(ctx context.Context, tx sqldb.Session, books *ledger.Ledger, row oldRow) error {
	if _, err := books.Freeze(ctx, row.no); err != nil {
		return err
	}
	const seal = "UPDATE hb_pools SET gate = ? WHERE packet_no = ?"
	if err := tx.Exec(seal, string(journal.Sealed), int64(row.no)); err != nil {
		return err
	}
	return tx.Exec("INSERT INTO hb_quarantine (id, packet_no, win_count, wins) VALUES (?, ?, ?, ?)",
		rand.Int64N(math.MaxInt64), int64(row.no), row.count, append([]byte{}, row.packed...))
}
