// Package current answers reads with every win that any node has answered, and never waits for settlement.
//
// A win moves from the journal to its packet's claims and the log of credits, and from there to its wallet.
// A read looks in that same order, so a win that moves meanwhile is seen twice rather than not at all.
package current

import (
	"context"
	"sync"
	"sync/atomic"

	"hongbao/internal/batch"
	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
	"hongbao/internal/wallets"
)

// Reader is one node's view of the books.
type Reader struct {
	// Unsettled follows the journal, and Unwritten the log of credits.
	Unsettled *journal.Follower
	Unwritten *wallets.Follower

	db     *sqldb.DB
	ledger *ledger.Ledger
	small  claimCache

	resets     atomic.Int64
	refreshing sync.Mutex
	fetches    *batch.Loader[struct{}, struct{}]
	progresses *batch.Loader[packet.No, packet.Progress]
	claims     *batch.Loader[packet.No, []packet.Win]
	rows       *batch.Loader[string, []wallets.Row]
}

// New makes a reader of a ledger, which is in db. It needs a Refresh before its first read, and many a second after.
func New(db *sqldb.DB, books *ledger.Ledger, wins *journal.Journal) *Reader {
	r := &Reader{Unsettled: journal.NewFollower(wins), Unwritten: wallets.NewFollower(db), db: db, ledger: books}
	r.Unwritten.Commit = books.Commit
	r.fetches = batch.NewLoader(r.fetchNew)
	r.progresses = batch.NewLoader(books.Progresses)
	r.claims = batch.NewLoader(r.loadSmall)
	r.rows = batch.NewLoader(func(ctx context.Context, users []string) (map[string][]wallets.Row, error) {
		return wallets.ReadRows(db.Read(ctx), users)
	})
	return r
}

// Sync learns of the wins that other nodes have answered. An embedded database has no other node.
func (r *Reader) Sync(ctx context.Context) error {
	if r.db.Embedded() {
		return nil
	}
	return r.Fetch(ctx)
}

// Fetch learns of every win that has been committed, answered or not. Concurrent callers share the queries.
func (r *Reader) Fetch(ctx context.Context) error {
	_, err := r.fetches.Get(ctx, struct{}{})
	return err
}

func (r *Reader) fetchNew(ctx context.Context, _ []struct{}) (map[struct{}]struct{}, error) {
	if err := r.Unsettled.FetchNew(ctx); err != nil {
		return nil, err
	}
	return nil, r.fetchCredits(ctx)
}

func (r *Reader) fetchCredits(ctx context.Context) error {
	return r.Unwritten.Fetch(ctx, wallets.Observer{Credited: r.small.add, Missed: r.small.clear})
}

// Refresh is Fetch, and then forgets the journal's rows that are gone. Their wins are among the credits by then.
func (r *Reader) Refresh(ctx context.Context) error {
	r.refreshing.Lock()
	defer r.refreshing.Unlock()
	gone, err := r.Unsettled.FetchAll(ctx)
	if err != nil {
		return err
	}
	if err := r.fetchCredits(ctx); err != nil {
		return err
	}
	r.Unsettled.Drop(gone)
	return nil
}

// Reset drops what the reader remembers, after the database has gone back in time.
func (r *Reader) Reset(ctx context.Context) error {
	r.resets.Add(1)
	r.Unwritten.Distrust()
	return r.Refresh(ctx)
}

// Resets counts the calls of Reset, for those who remember something of the books themselves.
func (r *Reader) Resets() int64 { return r.resets.Load() }

// Backlog is how many answered wins some deferred write still lacks.
func (r *Reader) Backlog() int { return r.Unsettled.Count() + r.Unwritten.Count() }
