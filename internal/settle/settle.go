// Package settle moves wins from the journal into the ledger, and closes packets that are due.
// Every step can be repeated, and any node may run it.
package settle

import (
	"context"
	"errors"
	"fmt"

	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
)

// settleTogether pays the wins in the rows, then deletes those rows. It returns the packets that it dealt with.
// A conflict freezes a packet only if it stands alone.
func (s *Settler) settleTogether(ctx context.Context, groups []packetRows) (done []packet.No, err error) {
	byPacket := make(map[packet.No][]journal.Row, len(groups))
	for _, group := range groups {
		byPacket[group.Key] = group.Items[0]
	}
	settled, err := s.pay(ctx, byPacket)
	if isConflict(err) && len(groups) == 1 {
		no := groups[0].Key
		if err := s.freeze(ctx, no, byPacket[no], err); err != nil {
			return nil, fmt.Errorf("freeze packet number %d: %w", no, err)
		}
		return []packet.No{no}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("settle wins: %w", err)
	}
	var ids []int64
	for _, status := range settled {
		done = append(done, status.No)
		for _, row := range byPacket[status.No] {
			ids = append(ids, row.ID)
		}
	}
	s.announce(settled)
	if err := s.journal.Delete(ctx, ids); err != nil {
		return nil, fmt.Errorf("delete settled rows: %w", err)
	}
	return done, nil
}

func (s *Settler) pay(ctx context.Context, byPacket map[packet.No][]journal.Row) (_ []packet.Status, err error) {
	wins := make(map[packet.No][]packet.Win, len(byPacket))
	for no, rows := range byPacket {
		if wins[no], err = unpack(rows); err != nil {
			return nil, err
		}
	}
	return s.ledger.Settle(ctx, wins)
}

func unpack(rows []journal.Row) (wins []packet.Win, err error) {
	count := 0
	for _, row := range rows {
		count += min(max(row.Count, 0), len(row.Packed))
	}
	wins = make([]packet.Win, 0, count)
	for _, row := range rows {
		if wins, err = packet.UnpackWins(wins, row.Packed); err != nil {
			return nil, err
		}
	}
	return wins, nil
}

func isConflict(err error) bool {
	return errors.Is(err, ledger.ErrConflict) || errors.Is(err, packet.ErrDamaged)
}

// freeze holds a packet's money for the operator. The ledger comes first: were the rows gone
// before that, the packet would look settled and be refunded.
func (s *Settler) freeze(ctx context.Context, no packet.No, rows []journal.Row, cause error) error {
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
	return s.journal.Quarantine(ctx, rows)
}

// announce passes on the packets that have ended.
func (s *Settler) announce(statuses []packet.Status) {
	for _, status := range statuses {
		if !status.State.Live() {
			s.Ended(status)
		}
	}
}
