// Package journal is where a win becomes real. It keeps each pool's fence, and the wins that have
// been answered but are not yet in the ledger.
package journal

import (
	"cmp"
	"context"
	"database/sql"

	"hongbao/internal/packet"
	"hongbao/internal/pool"
	"hongbao/internal/sqldb"
)

// MaxPackets bounds the packets of one write. On PostgreSQL each takes a place in a small lock table.
const MaxPackets = 256

// Journal is the journal in one database.
type Journal struct {
	db *sqldb.DB
	// Commit runs the transactions whose loss must be noticed.
	Commit sqldb.Committer

	idleWriters chan RowID
}

// New uses a database that has the journal schema.
func New(db *sqldb.DB) *Journal {
	return &Journal{db: db, Commit: db.Write, idleWriters: make(chan RowID, 16)}
}

// Appenders is how many batches are worth having under way. SQLite commits one at a time, so more than
// the one being prepared would only make each smaller.
func (j *Journal) Appenders() int {
	if j.db.Embedded() {
		return 2
	}
	return 4
}

// Batch is what one pool decided. Without wins, it only asks whether the epoch is current.
type Batch struct {
	packet.Winnings
	Epoch pool.Epoch
}

// Accepts reports whether the fence lets the decisions of an epoch count.
func (f Fence) Accepts(epoch pool.Epoch) bool { return f.Gate == Open && f.Epoch == epoch }

// Append commits, in one transaction, the batches that their fences accept. It returns each batch's fence, without its lease.
func (j *Journal) Append(ctx context.Context, batches []Batch) ([]Fence, error) {
	return j.append(ctx, batches, func(Row) {})
}

func (j *Journal) append(ctx context.Context, batches []Batch, committed func(Row)) (fences []Fence, err error) {
	nos, hasWins := make([]packet.No, len(batches)), false
	for i, batch := range batches {
		nos[i], hasWins = batch.No, hasWins || len(batch.Wins) > 0
	}
	if !hasWins {
		return readGates(j.db.Read(ctx), nos, "")
	}
	row := Row{ID: j.nextID()}
	err = j.Commit(ctx, func(tx sqldb.Session) error {
		// The lock lasts until the commit, so a reload or a seal sees either all of this or none.
		if err := sqldb.LockFairly(tx, nos, false); err != nil {
			return err
		}
		if fences, err = readGates(tx, nos, tx.ForShare); err != nil {
			return err
		}
		row.Winnings = make([]packet.Winnings, 0, len(batches))
		for i, batch := range batches {
			if len(batch.Wins) > 0 && fences[i].Accepts(batch.Epoch) {
				row.Winnings = append(row.Winnings, batch.Winnings)
			}
		}
		if len(row.Winnings) == 0 {
			return nil
		}
		return Insert(tx, row)
	})
	if err != nil {
		return nil, err
	}
	if len(row.Winnings) > 0 {
		committed(row)
	}
	j.handBack(row.ID)
	return fences, nil
}

// readGates is the part of readFences that every grab pays for, so it reads as little as it can.
func readGates(s sqldb.Session, nos []packet.No, lock string) ([]Fence, error) {
	stored := make(map[int64]Fence, len(nos))
	var no, epoch int64
	var gate sql.NullString
	into := []any{&no, &epoch, &gate}
	err := s.Each("SELECT packet_no, epoch, NULLIF(gate, 'open')"+fromFences(s, nos)+lock, nil, func(rows *sql.Rows) error {
		err := rows.Scan(into...)
		stored[no] = Fence{Epoch: pool.Epoch(epoch), Gate: Gate(gate.String)}
		return err
	})
	fences := make([]Fence, len(nos))
	for i, no := range nos {
		fences[i] = stored[int64(no)]
		fences[i].Gate = cmp.Or(fences[i].Gate, Open)
	}
	return fences, err
}
