package timeline

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"hongbao/internal/sqldb"
)

// Witness remembers what was committed to a database server, and checks it in each transaction that it runs.
type Witness struct {
	news *exchanger

	mu       sync.Mutex
	timeline int64
	ended    []int64
	// known must be in the database. A commit covers the marks that it checked: none of those can be lost without it.
	known   Marks
	own     Marks // the part of known that this node wrote
	covered Marks // since the last exchange
	idle    []lane
}

type lane struct {
	Lane
	commits int64
}

// NewWitness starts on the database's timeline. The board may be nil.
func NewWitness(read sqldb.Session, timeline int64, board Board) (*Witness, error) {
	w := &Witness{known: Marks{}, own: Marks{}, covered: Marks{}}
	w.news = newExchanger(w, board)
	return w, w.Adopt(read, timeline)
}

// Committer runs marked transactions on one set of connections to the database.
func (w *Witness) Committer(db *sqldb.DB) sqldb.Committer {
	return func(ctx context.Context, write func(sqldb.Session) error) error {
		w.news.catchUp(ctx)
		l := w.takeLane()
		var checked Marks
		err := db.Write(ctx, func(tx sqldb.Session) error {
			_, checked = w.knowledge()
			if err := checked.checkAndLeave(tx, l); err != nil {
				return err
			}
			return write(tx)
		})
		if err == nil { // otherwise the lane is given up: its row may stay locked for seconds
			w.committed(l, checked)
		}
		return err
	}
}

// Verify checks the marks outside a transaction, the other nodes' latest included.
func (w *Witness) Verify(ctx context.Context, read sqldb.Session) error {
	w.news.catchUp(ctx)
	timeline, marks := w.knowledge()
	return marks.check(read, timeline)
}

// EndIfBack ends the timeline if the database has gone back, and reports whether it did. The transaction is the
// hold's, so that of all the nodes that notice, one holds.
func (w *Witness) EndIfBack(tx sqldb.Session) (wentBack bool, err error) {
	mine, marks := w.knowledge()
	current, err := lockTimeline(tx)
	if err != nil {
		return false, err
	}
	ended, err := readEnded(tx)
	if err != nil {
		return false, err
	}
	maps.DeleteFunc(marks, func(lane Lane, _ int64) bool { return slices.Contains(ended, lane.Timeline) })
	err = marks.check(tx, current)
	lostTimeline := mine != current && !slices.Contains(ended, mine)
	if !errors.Is(err, ErrWentBack) && !lostTimeline {
		return false, err
	}
	lost := map[int64]bool{mine: true}
	for lane := range marks {
		lost[lane.Timeline] = true
	}
	return true, End(tx, slices.Collect(maps.Keys(lost))...)
}

// Adopt moves on to a timeline that a hold began. Until then, this node's transactions fail.
func (w *Witness) Adopt(read sqldb.Session, timeline int64) error {
	ended, err := readEnded(read)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timeline != 0 && w.timeline != timeline && !slices.Contains(ended, w.timeline) {
		return ErrWentBack
	}
	w.timeline, w.ended, w.idle = timeline, ended, nil
	w.forgetEnded()
	return nil
}

// forgetEnded needs mu held.
func (w *Witness) forgetEnded() {
	isEnded := func(lane Lane, _ int64) bool { return slices.Contains(w.ended, lane.Timeline) }
	maps.DeleteFunc(w.known, isEnded)
	maps.DeleteFunc(w.own, isEnded)
}

func (w *Witness) knowledge() (timeline int64, marks Marks) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.timeline, maps.Clone(w.known)
}

func (w *Witness) takeLane() lane {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.idle) == 0 {
		return lane{Lane: Lane{w.timeline, NewID()}}
	}
	l := w.idle[len(w.idle)-1]
	w.idle = w.idle[:len(w.idle)-1]
	return l
}

func (w *Witness) committed(l lane, checked Marks) {
	l.commits++
	defer w.news.announce()
	w.mu.Lock()
	defer w.mu.Unlock()
	if l.Timeline != w.timeline {
		return
	}
	w.idle = append(w.idle, l)
	w.known.drop(checked)
	w.own.drop(checked)
	w.covered.raise(checked)
	w.known[l.Lane] = l.commits
	w.own[l.Lane] = l.commits
}

// exchange gives this node's marks to the board, and learns the others'.
func (w *Witness) exchange(ctx context.Context, board Board) error {
	w.mu.Lock()
	own, covered := maps.Clone(w.own), w.covered
	w.covered = Marks{}
	w.mu.Unlock()

	heard, err := board.Exchange(ctx, own, covered)

	w.mu.Lock()
	defer w.mu.Unlock()
	w.known.raise(heard)
	w.forgetEnded()
	return err
}
