package settle

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"hongbao/internal/journal"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

const (
	// A packet is settled once it has been still for lull, so that a small one is mostly settled once, whole.
	// One that stays busy is settled after longestDelay, or when it has worthCommit wins.
	lull, longestDelay = 80 * time.Millisecond, 400 * time.Millisecond
	worthCommit        = 5000
	// Another node's wins are left to it for orphanDelay.
	orphanDelay = time.Second
	// These bound a transaction. A packet's part of one row is never split.
	partWins, partPackets = 20_000, sqldb.MaxList
)

// backlog is one packet's winnings that are not settled.
type backlog struct {
	no             packet.No
	winnings       []*packet.Winnings
	wins           int
	oldest, newest time.Time
}

// runPass settles what is due or wanted, and deletes the rows that have nothing else.
func (s *Settler) runPass(ctx context.Context, current *pass) (isStuck bool, err error) {
	if err := s.reader.Refresh(ctx); err != nil {
		return false, err
	}
	rows := s.reader.Unsettled.Rows()
	slices.SortFunc(rows, func(a, b *journal.FollowedRow) int { return a.SeenAt.Compare(b.SeenAt) })
	if err := s.keepDamaged(ctx, rows); err != nil {
		return false, err
	}
	due := s.chooseDue(rows, current, time.Now())
	for len(due) > 0 && err == nil {
		var part map[packet.No][]*packet.Winnings
		part, due = takePart(due)
		err = s.settle(ctx, part)
	}
	s.forgetLostTime()
	behind, done := s.review(rows)
	if len(done) > 0 {
		err = errors.Join(err, s.journal.Delete(ctx, done))
	}
	if len(s.settled) > 0 { // so that whoever waits can spend the claims
		if err := s.reader.Refresh(ctx); err != nil {
			return false, err
		}
	}
	current.behind = behind
	return slices.ContainsFunc(slices.Collect(maps.Keys(behind)), current.wants), err
}

// keepDamaged saves the bytes of rows that cannot be read whole, before they are deleted.
func (s *Settler) keepDamaged(ctx context.Context, rows []*journal.FollowedRow) error {
	for _, row := range rows {
		if slices.ContainsFunc(row.Winnings, func(w packet.Winnings) bool { return w.Damaged }) {
			if err := s.journal.KeepDamaged(ctx, row.ID); err != nil {
				return fmt.Errorf("keep a damaged row of the journal: %w", err)
			}
		}
	}
	return nil
}

func (s *Settler) chooseDue(rows []*journal.FollowedRow, current *pass, now time.Time) (due []*packet.Winnings) {
	backlogs := map[packet.No]*backlog{}
	for _, row := range rows {
		for i := range row.Winnings {
			w := &row.Winnings[i]
			if s.settled[w] || !row.Own && !current.wants(w.No) && now.Sub(row.SeenAt) < orphanDelay {
				continue
			}
			if backlogs[w.No] == nil {
				backlogs[w.No] = &backlog{no: w.No, oldest: row.SeenAt}
			}
			b := backlogs[w.No]
			b.winnings, b.wins, b.newest = append(b.winnings, w), b.wins+len(w.Wins), row.SeenAt
		}
	}
	for _, no := range slices.Sorted(maps.Keys(backlogs)) {
		b := backlogs[no]
		if current.wants(no) || now.Sub(b.newest) >= lull || now.Sub(b.oldest) >= longestDelay || b.wins >= worthCommit {
			due = append(due, b.winnings...)
		}
	}
	return due
}

// takePart takes the first winnings, as many as fit a transaction.
func takePart(due []*packet.Winnings) (part map[packet.No][]*packet.Winnings, rest []*packet.Winnings) {
	part = map[packet.No][]*packet.Winnings{}
	for wins := 0; len(due) > 0 && wins < partWins && len(part) < partPackets; due = due[1:] {
		part[due[0].No] = append(part[due[0].No], due[0])
		wins += len(due[0].Wins)
	}
	return part, due
}

// forgetLostTime has every row settled anew after a rollback, which may have kept a row and lost its claims.
func (s *Settler) forgetLostTime() {
	if resets := s.reader.Resets(); resets != s.resets {
		s.resets = resets
		clear(s.settled)
	}
}

// review finds the packets that still have wins to settle, and the rows that have none. It forgets rows that are gone.
func (s *Settler) review(rows []*journal.FollowedRow) (behind map[packet.No]bool, done []journal.RowID) {
	behind, settled := map[packet.No]bool{}, map[*packet.Winnings]bool{}
	for _, row := range rows {
		isDone := true
		for i := range row.Winnings {
			if w := &row.Winnings[i]; s.settled[w] {
				settled[w] = true
			} else {
				behind[w.No], isDone = true, false
			}
		}
		if isDone {
			done = append(done, row.ID)
		}
	}
	s.settled = settled
	return behind, done
}

// settle makes claims of some winnings, and freezes each packet whose wins conflict.
func (s *Settler) settle(ctx context.Context, part map[packet.No][]*packet.Winnings) error {
	wins, conflicts := make(map[packet.No][]packet.Win, len(part)), map[packet.No]error{}
	for no, all := range part {
		if slices.ContainsFunc(all, func(w *packet.Winnings) bool { return w.Damaged }) {
			conflicts[no] = packet.ErrDamaged
		} else {
			wins[no] = winsOf(all)
		}
	}
	if len(wins) > 0 {
		settlement, err := s.ledger.Settle(ctx, wins)
		if err != nil {
			return fmt.Errorf("settle wins: %w", err)
		}
		for _, status := range settlement.Done {
			s.markSettled(part[status.No])
		}
		s.announce(settlement.Done)
		maps.Copy(conflicts, settlement.Conflicts)
	}
	for no, cause := range conflicts {
		if err := s.freeze(ctx, no, winsOf(part[no]), cause); err != nil {
			return fmt.Errorf("freeze packet number %d: %w", no, err)
		}
		s.markSettled(part[no])
	}
	return nil
}

func winsOf(all []*packet.Winnings) []packet.Win {
	lists := make([][]packet.Win, len(all))
	for i, w := range all {
		lists[i] = w.Wins
	}
	return slices.Concat(lists...)
}

func (s *Settler) markSettled(all []*packet.Winnings) {
	for _, w := range all {
		s.settled[w] = true
	}
}

// freeze holds a packet's money for the operator. The ledger comes first: were the wins set aside
// before that, the packet would look settled and be refunded.
func (s *Settler) freeze(ctx context.Context, no packet.No, wins []packet.Win, cause error) error {
	frozen, err := s.ledger.Freeze(ctx, no)
	if err != nil {
		return err
	}
	if err := s.journal.Seal(ctx, []packet.No{no}); err != nil {
		return err
	}
	var id packet.ID // stays empty if the ledger does not have the packet
	for _, status := range frozen {
		id = status.ID
	}
	s.Log.Error("packet frozen: its wins conflict, so its money is held", "packet_id", id, "packet_no", no, "cause", cause)
	s.announce(frozen)
	return s.journal.Quarantine(ctx, no, wins)
}

// announce passes on the packets that have ended.
func (s *Settler) announce(statuses []packet.Status) {
	for _, status := range statuses {
		if !status.State.Live() {
			s.Ended(status)
		}
	}
}
