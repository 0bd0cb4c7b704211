package journal

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// Follower is a node's copy of the journal. It may keep a row for a moment after its wins were settled.
type Follower struct {
	journal *Journal
	wins    atomic.Int64

	mu       sync.RWMutex
	rows     map[RowID]*FollowedRow
	byPacket map[packet.No][]*packet.Winnings // a slice is only appended to or replaced, so readers may keep it
}

// FollowedRow is a row as one node knows it.
type FollowedRow struct {
	Row
	SeenAt time.Time
	Own    bool // this node appended it

	// userHashes has one for each win, in order. Passing over these is far quicker than over the wins.
	userHashes func() []uint32
}

// NewFollower starts empty.
func NewFollower(j *Journal) *Follower {
	return &Follower{journal: j, rows: map[RowID]*FollowedRow{}, byPacket: map[packet.No][]*packet.Winnings{}}
}

// Append is Journal.Append, for a node whose reads must show the wins at once.
func (f *Follower) Append(ctx context.Context, batches []Batch) ([]Fence, error) {
	return f.journal.append(ctx, batches, func(row Row) { f.add(row, true) })
}

func (f *Follower) add(row Row, own bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if known := f.rows[row.ID]; known != nil {
		f.rows[row.ID] = &FollowedRow{known.Row, known.SeenAt, own || known.Own, known.userHashes}
		return
	}
	f.rows[row.ID] = &FollowedRow{row, time.Now(), own, sync.OnceValue(row.hashUsers)}
	for i := range row.Winnings {
		w := &row.Winnings[i]
		f.byPacket[w.No] = append(f.byPacket[w.No], w)
		f.wins.Add(int64(len(w.Wins)))
	}
}

// FetchNew reads the rows that other nodes have appended, in one query that mostly finds nothing.
func (f *Follower) FetchNew(ctx context.Context) error {
	last := map[RowID]RowID{}
	f.mu.RLock()
	for id := range f.rows {
		last[id.writer()] = max(last[id.writer()], id)
	}
	f.mu.RUnlock()
	var unseen strings.Builder
	unseen.WriteString(" WHERE id > 0")
	for _, writer := range slices.Sorted(maps.Keys(last)) {
		fmt.Fprintf(&unseen, " AND id < %d OR id > %d", writer, last[writer])
	}
	return f.journal.eachRow(ctx, unseen.String(), func(row Row) { f.add(row, false) })
}

// FetchAll reads every row that the follower lacks, and returns those that the journal no longer has.
func (f *Follower) FetchAll(ctx context.Context) (gone []RowID, err error) {
	known := map[RowID]bool{}
	for _, row := range f.Rows() {
		known[row.ID] = true
	}
	stored, err := sqldb.Column[int64](f.journal.db.Read(ctx), "SELECT id FROM hb_journal")
	if err != nil {
		return nil, err
	}
	var missing []int64
	for _, id := range stored {
		if !known[RowID(id)] {
			missing = append(missing, id)
		}
		delete(known, RowID(id))
	}
	for ids := range slices.Chunk(missing, sqldb.MaxList) {
		if err := f.journal.eachRow(ctx, " WHERE id IN "+sqldb.Numbers(ids), func(row Row) { f.add(row, false) }); err != nil {
			return nil, err
		}
	}
	return slices.Collect(maps.Keys(known)), nil
}

// Drop forgets rows. Their wins must be readable elsewhere by now.
func (f *Follower) Drop(ids []RowID) {
	f.mu.Lock()
	defer f.mu.Unlock()
	dropped, packets := map[*packet.Winnings]bool{}, map[packet.No]bool{}
	for _, id := range ids {
		if row := f.rows[id]; row != nil {
			for i, w := range row.Winnings {
				dropped[&row.Winnings[i]], packets[w.No] = true, true
				f.wins.Add(-int64(len(w.Wins)))
			}
		}
		delete(f.rows, id)
	}
	for no := range packets {
		f.byPacket[no] = slices.DeleteFunc(slices.Clone(f.byPacket[no]), func(w *packet.Winnings) bool { return dropped[w] })
		if len(f.byPacket[no]) == 0 {
			delete(f.byPacket, no)
		}
	}
}

// Count is how many wins the rows hold.
func (f *Follower) Count() int { return int(f.wins.Load()) }

// Rows lists the rows, in no order. They must not be changed.
func (f *Follower) Rows() []*FollowedRow {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return slices.AppendSeq(make([]*FollowedRow, 0, len(f.rows)), maps.Values(f.rows))
}

// Of lists a packet's winnings. They must not be changed.
func (f *Follower) Of(no packet.No) []*packet.Winnings {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.byPacket[no]
}

var userSeed = maphash.MakeSeed()

func hashUser(user string) uint32 { return uint32(maphash.String(userSeed, user)) }

func (r Row) hashUsers() (hashes []uint32) {
	for _, winnings := range r.Winnings {
		for i := range winnings.Wins {
			hashes = append(hashes, hashUser(winnings.Wins[i].User))
		}
	}
	return hashes
}

// EachWinOf visits a user's wins.
func (f *Follower) EachWinOf(user string, visit func(*packet.Winnings, packet.Win)) {
	hash := hashUser(user)
	for _, row := range f.Rows() {
		if !slices.Contains(row.userHashes(), hash) {
			continue
		}
		for i := range row.Winnings {
			for _, win := range row.Winnings[i].Wins {
				if win.User == user {
					visit(&row.Winnings[i], win)
				}
			}
		}
	}
}
