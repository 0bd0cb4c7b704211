// Package timeline notices when the database goes back in time, by a restore, a failover or a swapped file.
//
// Each transaction that decides money leaves a mark, and first looks for the marks that are known to have been left.
// A timeline is the time between two holds. Marks of one that has ended are no longer looked for.
package timeline

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"

	"hongbao/internal/sqldb"
)

// ErrWentBack means that the database lacks something that was committed to it.
var ErrWentBack = errors.New("the database went back in time")

// errOtherTimeline stops a node's transactions from a hold until it has dropped what it remembers.
var errOtherTimeline = errors.New("the database is on another timeline than this node")

// Lane is a run of one node's transactions, of which one is open at a time. No other node writes it, so other
// nodes' commits cannot make up for one that it lost.
type Lane struct{ Timeline, ID int64 }

// Marks has the number of the last commit of each lane.
type Marks map[Lane]int64

// Board is where nodes leave their marks for each other, outside the database. It may lose them at any moment.
type Board interface {
	// Exchange raises the board's marks to the given ones, takes off those that are covered, and returns the rest.
	Exchange(ctx context.Context, raise, covered Marks) (Marks, error)
}

// NewID draws the name of a ledger, a timeline, a keyspace or a lane. It is never 0.
func NewID() int64 { return 1 + rand.Int64N(math.MaxInt64) }

func (m Marks) raise(other Marks) {
	for lane, commits := range other {
		m[lane] = max(m[lane], commits)
	}
}

func (m Marks) drop(covered Marks) {
	maps.DeleteFunc(m, func(lane Lane, commits int64) bool { return commits <= covered[lane] })
}

// check looks for the timeline and the marks.
func (m Marks) check(s sqldb.Session, timeline int64) error {
	const timelineRow = 0
	lanes := append(make([]int64, 0, 1+len(m)), timelineRow) // SQL has no empty list
	for lane := range m {
		lanes = append(lanes, lane.ID)
	}
	query := "SELECT 0, timeline FROM hb_identity WHERE id = 1 UNION ALL " +
		"SELECT lane, commits FROM hb_marks WHERE lane IN " + sqldb.Numbers(lanes)
	stored := make(map[int64]int64, len(lanes))
	err := s.Each(query, nil, func(rows *sql.Rows) error {
		var lane, commits int64
		err := rows.Scan(&lane, &commits)
		stored[lane] = commits
		return err
	})
	if err != nil {
		return err
	}
	if stored[timelineRow] != timeline {
		return errOtherTimeline
	}
	for lane, commits := range m {
		if stored[lane.ID] < commits {
			return ErrWentBack
		}
	}
	return nil
}

// checkAndLeave leaves the lane's next mark, unless check would fail. It is one statement, since every grab waits for it.
func (m Marks) checkAndLeave(tx sqldb.Session, l lane) error {
	left, err := tx.Change(m.leaving(tx.Dialect, l))
	if err != nil || left {
		return err
	}
	return cmp.Or(m.check(tx, l.Timeline), ErrWentBack)
}

func (m Marks) leaving(d *sqldb.Dialect, l lane) string {
	if len(m) == 1 && m[l.Lane] > 0 { // the usual case, which spares MySQL a temporary table
		return fmt.Sprintf("UPDATE hb_marks SET commits = commits + 1 WHERE lane = %d AND commits = %d "+
			"AND %d = (SELECT timeline FROM hb_identity WHERE id = 1)", l.ID, l.commits, l.Timeline)
	}
	query := fmt.Appendf(nil, "INSERT INTO hb_marks (lane, commits) SELECT %d, %d FROM hb_identity WHERE id = 1 AND timeline = %d "+
		"AND %d = (SELECT COUNT(*) FROM hb_marks known WHERE 1 = 0", l.ID, l.commits+1, l.Timeline, len(m))
	for lane, commits := range m {
		query = fmt.Appendf(query, " OR known.lane = %d AND known.commits >= %d", lane.ID, commits)
	}
	return string(query) + ")" + d.Overwrite("lane", "commits")
}

// End starts a new timeline. It ends the database's own, and those named, which the database may have lost.
func End(tx sqldb.Session, lost ...int64) error {
	current, err := lockTimeline(tx)
	if err != nil {
		return err
	}
	for _, timeline := range append(lost, current) {
		err := tx.Exec("INSERT INTO hb_ended_timelines (timeline) VALUES (?)"+tx.Overwrite("timeline", "timeline"), timeline)
		if err != nil {
			return err
		}
	}
	return tx.Exec("UPDATE hb_identity SET timeline = ? WHERE id = 1", NewID())
}

func lockTimeline(tx sqldb.Session) (timeline int64, err error) {
	err = tx.Scan("SELECT timeline FROM hb_identity WHERE id = 1"+tx.ForUpdate, nil, &timeline)
	return timeline, err
}

func readEnded(s sqldb.Session) ([]int64, error) {
	return sqldb.Column[int64](s, "SELECT timeline FROM hb_ended_timelines")
}
