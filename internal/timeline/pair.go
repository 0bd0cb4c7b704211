package timeline

import (
	"context"
	"errors"
	"sync/atomic"

	"hongbao/internal/sqldb"
)

// ErrNotAPair means that the two embedded files belong to different ledgers.
var ErrNotAPair = errors.New("the files are of two different ledgers")

// Pair lets the two embedded files vouch for each other. Each counts its commits, and notes the other's count.
type Pair struct{ ledger, journal file }

type file struct {
	db      *sqldb.DB
	commits atomic.Int64
}

// NewPair needs a Check before its first commit.
func NewPair(ledger, journal *sqldb.DB) *Pair {
	return &Pair{ledger: file{db: ledger}, journal: file{db: journal}}
}

// Check returns ErrWentBack if one file is older than the other remembers it. A server may be running.
func (p *Pair) Check(ctx context.Context) error {
	var ledgerID, journalID, ledgerSeen, journalSeen int64
	const remembered = "SELECT ledger_id, other_commits FROM hb_pair"
	err := errors.Join(
		p.ledger.db.Read(ctx).Scan(remembered, nil, &ledgerID, &journalSeen),
		p.journal.db.Read(ctx).Scan(remembered, nil, &journalID, &ledgerSeen),
	)
	switch err = errors.Join(err, p.ledger.count(ctx), p.journal.count(ctx)); {
	case err != nil:
		return err
	case ledgerID != journalID && ledgerID != 0 && journalID != 0:
		return ErrNotAPair
	case p.ledger.commits.Load() < ledgerSeen || p.journal.commits.Load() < journalSeen:
		return ErrWentBack
	default:
		return nil
	}
}

func (f *file) count(ctx context.Context) error {
	var commits int64
	err := f.db.Read(ctx).Scan("SELECT own_commits FROM hb_pair", nil, &commits)
	f.commits.Store(commits)
	return err
}

// Join makes the files a pair as they stand. Call it only if they passed Check, or the books are held.
func (p *Pair) Join(ctx context.Context, ledgerID int64) error {
	if err := errors.Join(p.ledger.count(ctx), p.journal.count(ctx)); err != nil {
		return err
	}
	join := func(own, other *file) error {
		return own.db.Write(ctx, func(tx sqldb.Session) error {
			return tx.Exec("UPDATE hb_pair SET ledger_id = ?, other_commits = ?", ledgerID, other.commits.Load())
		})
	}
	return errors.Join(join(&p.ledger, &p.journal), join(&p.journal, &p.ledger))
}

// Committers run counted transactions on the two files.
func (p *Pair) Committers() (ledger, journal sqldb.Committer) {
	return p.ledger.committer(&p.journal), p.journal.committer(&p.ledger)
}

func (f *file) committer(other *file) sqldb.Committer {
	return func(ctx context.Context, write func(sqldb.Session) error) error {
		err := f.db.Write(ctx, func(tx sqldb.Session) error {
			if err := write(tx); err != nil {
				return err
			}
			return tx.Exec("UPDATE hb_pair SET own_commits = own_commits + 1, other_commits = ?", other.commits.Load())
		})
		if err == nil {
			f.commits.Add(1)
		}
		return err
	}
}
