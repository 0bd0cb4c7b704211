// Package journal is where a win becomes real. It keeps each pool's fence, and the wins that have
// been answered but are not yet in the ledger.
package journal

import (
	"context"

	"hongbao/internal/packet"
	"hongbao/internal/pool"
	"hongbao/internal/sqldb"
)

// MaxPackets bounds the packets of one write. On PostgreSQL each takes a place in a small lock table.
const MaxPackets = 256

// Journal is the journal in one database.
type Journal struct{ db *sqldb.DB }

// New uses a database that has the journal schema.
func New(db *sqldb.DB) *Journal { return &Journal{db: db} }

// Batch is what one pool decided. Without wins, it only asks whether the epoch is current.
type Batch struct {
	No    packet.No
	Epoch pool.Epoch
	Wins  []packet.Win
}

// Accepts reports whether the fence lets the decisions of an epoch count.
func (f Fence) Accepts(epoch pool.Epoch) bool { return f.Gate == Open && f.Epoch == epoch }

// Append commits, in one transaction, the batches that their fences accept, and returns those fences.
func (j *Journal) Append(ctx context.Context, batches []Batch) (fences map[packet.No]Fence, err error) {
	nos, hasWins := make([]packet.No, len(batches)), false
	for i, batch := range batches {
		nos[i], hasWins = batch.No, hasWins || len(batch.Wins) > 0
	}
	if !hasWins {
		return j.Fences(ctx, nos)
	}
	err = j.db.Write(ctx, func(tx sqldb.Session) error {
		// The lock lasts until the commit, so a reload or a seal sees either all of this or none.
		if err := sqldb.LockFairly(tx, nos, false); err != nil {
			return err
		}
		if fences, err = readFences(tx, nos, tx.ForShare); err != nil {
			return err
		}
		accepted := make([]Batch, 0, len(batches))
		for _, batch := range batches {
			if len(batch.Wins) > 0 && fences[batch.No].Accepts(batch.Epoch) {
				accepted = append(accepted, batch)
			}
		}
		return sqldb.Insert(tx, "hb_journal (packet_no, win_count, wins)", "", accepted, func(args []any, b *Batch) []any {
			const typicalBytes = 32
			return append(args, int64(b.No), int64(len(b.Wins)), packet.AppendWins(make([]byte, 0, typicalBytes*len(b.Wins)), b.Wins))
		})
	})
	return fences, err
}
