package protocol

import (
	"crypto/rand"
	"errors"
	"testing"

	"hongbao/internal/ledger"
	"hongbao/internal/pool/redis"
	"hongbao/internal/sqldb"
	"hongbao/internal/testenv"
	"hongbao/internal/testenv/rig"
	"hongbao/internal/timeline"
)

// witnessed is a node's witness, with the transactions that it runs.
type witnessed struct {
	*timeline.Witness
	t    *testing.T
	site *rig.Site
}

func newWitness(t *testing.T, s *rig.Site, board timeline.Board) witnessed {
	t.Helper()
	identity, err := s.Ledger.ChangeIdentity(t.Context(), func(*ledger.Identity) error { return nil })
	must(t, err)
	w, err := timeline.NewWitness(s.LedgerDB.Read(t.Context()), identity.Timeline, board)
	must(t, err)
	return witnessed{w, t, s}
}

func (w witnessed) commit() error {
	return w.Committer(w.site.LedgerDB)(w.t.Context(), func(sqldb.Session) error { return nil })
}

// hold does what a node does that looks, and reports whether it found the database gone back.
func (w witnessed) hold() (wentBack bool) {
	w.t.Helper()
	must(w.t, w.site.LedgerDB.Write(w.t.Context(), func(tx sqldb.Session) (err error) {
		wentBack, err = w.EndIfBack(tx)
		return err
	}))
	identity, err := w.site.Ledger.Identity(w.t.Context())
	must(w.t, err)
	must(w.t, w.Adopt(w.site.LedgerDB.Read(w.t.Context()), identity.Timeline))
	return wentBack
}

// backUpMarks copies the tables of the timeline, and returns what puts the copies back.
func backUpMarks(s *rig.Site) (restore func()) {
	tables := []string{"hb_marks", "hb_identity", "hb_ended_timelines"}
	for _, table := range tables {
		s.Exec(s.LedgerDB, "CREATE TABLE old_"+table+" AS SELECT * FROM "+table)
	}
	return func() {
		for _, table := range tables {
			s.Exec(s.LedgerDB, "DELETE FROM "+table)
			s.Exec(s.LedgerDB, "INSERT INTO "+table+" SELECT * FROM old_"+table)
		}
	}
}

func wantWentBack(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, timeline.ErrWentBack) {
		t.Fatalf("a transaction on books that went back gave %v", err)
	}
}

func TestOtherNodesCommitsDoNotHideALostOne(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		loser, other := newWitness(t, s, nil), newWitness(t, s, nil)
		must(t, loser.commit())
		restore := backUpMarks(s)
		must(t, loser.commit())
		restore()
		for range 5 {
			must(t, other.commit())
		}
		wantWentBack(t, loser.commit())
	})
}

func TestNodeThatLostNothingHearsOfAnothersLoss(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		board := s.Pools.(*redis.Store).In(rand.Text()) // tests share one Redis
		loser := newWitness(t, s, board)
		restore := backUpMarks(s)
		must(t, loser.commit())
		testenv.Eventually(t, "the commit is on the board", func() bool {
			must(t, loser.Verify(t.Context(), s.LedgerDB.Read(t.Context())))
			marks, err := board.Exchange(t.Context(), nil, nil)
			return err == nil && len(marks) > 0
		})
		restore()
		wantWentBack(t, newWitness(t, s, board).commit())
	})
}

func TestOneHoldForgivesEveryNodeAndASecondRollbackIsNoticed(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		first, second := newWitness(t, s, nil), newWitness(t, s, nil)
		restore := backUpMarks(s)
		must(t, errors.Join(first.commit(), second.commit()))
		for range 2 { // the second time, only the hold itself is lost
			restore()
			if !first.hold() {
				t.Fatal("the rollback was not noticed")
			}
			if second.commit() == nil {
				t.Fatal("a node committed before it had dropped what it remembers")
			}
			if second.hold() {
				t.Fatal("one rollback was held twice")
			}
		}
		must(t, errors.Join(first.commit(), second.commit()))
	})
}

func TestTransactionThatFailsLeavesNoMarkToMiss(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		w, refusal := newWitness(t, s, nil), errors.New("refused")
		must(t, w.commit())
		if err := w.Committer(s.LedgerDB)(t.Context(), func(sqldb.Session) error { return refusal }); !errors.Is(err, refusal) {
			t.Fatal(err)
		}
		must(t, w.commit())
		if w.hold() {
			t.Fatal("a false alarm")
		}
	})
}
