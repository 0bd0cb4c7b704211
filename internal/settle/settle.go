// Package settle moves wins from the journal into the ledger, and closes packets that are due.
// Every step can be repeated, and any node may run it.
package settle

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
)

// settle pays the wins in the rows, then deletes those rows. It returns the packets that it dealt with.
func (s *Settler) settle(ctx context.Context, rows []journal.Row) (done []packet.No, err error) {
	if len(rows) == 0 {
		return nil, nil
	}
	byPacket := map[packet.No][]journal.Row{}
	for _, row := range rows {
		byPacket[row.No] = append(byPacket[row.No], row)
	}
	settled, err := s.pay(ctx, byPacket)
	if errors.Is(err, ledger.ErrConflict) || errors.Is(err, packet.ErrDamaged) {
		return s.isolate(ctx, byPacket, err)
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
		count := 0
		for _, row := range rows {
			count += min(max(row.Count, 0), len(row.Packed))
		}
		wins[no] = make([]packet.Win, 0, count)
		for _, row := range rows {
			if wins[no], err = packet.UnpackWins(wins[no], row.Packed); err != nil {
				return nil, err
			}
		}
	}
	return s.ledger.Settle(ctx, wins)
}

// isolate halves a batch until the packet at fault stands alone, and freezes only that one.
func (s *Settler) isolate(ctx context.Context, byPacket map[packet.No][]journal.Row, cause error) (done []packet.No, err error) {
	nos := slices.Collect(maps.Keys(byPacket))
	if len(nos) == 1 {
		if err := s.freeze(ctx, nos[0], byPacket[nos[0]], cause); err != nil {
			return nil, fmt.Errorf("freeze packet number %d: %w", nos[0], err)
		}
		return nos, nil
	}
	for half := range slices.Chunk(nos, (len(nos)+1)/2) {
		var rows []journal.Row
		for _, no := range half {
			rows = append(rows, byPacket[no]...)
		}
		settled, err := s.settle(ctx, rows)
		if done = append(done, settled...); err != nil {
			return done, err
		}
	}
	return done, nil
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
