package settle

import (
	"context"
	"slices"

	"hongbao/internal/batch"
	"hongbao/internal/journal"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// aloneLimits let each packet wait once. What finds no room is brought again by the next pass or sweep.
var aloneLimits = batch.Limits{Workers: 3, BatchWeight: 1, GroupWeight: 1, KeyWaiting: 1, Waiting: 100_000}

// packetRows is one packet's part of a settlement. Its only item is the packet's rows.
type packetRows = batch.Group[packet.No, []journal.Row]

// isolateSettling starts the workers that settle packets one by one, after a held wallet or a conflict.
func (s *Settler) isolateSettling(ctx context.Context) *batch.Isolator[packet.No, []journal.Row] {
	return batch.NewIsolator(batch.Isolation[packet.No, []journal.Row]{
		Limits:       aloneLimits,
		OneKeyCauses: func(err error) bool { return sqldb.IsLockTimeout(err) || isConflict(err) },
		Alone: func(groups []packetRows) error {
			err := s.settleAlone(ctx, groups[0])
			s.complain(ctx, err)
			return err
		},
	})
}

// settle settles the rows together, and returns the packets that it dealt with.
// Packets that may spoil the batch are left to the background.
func (s *Settler) settle(ctx context.Context, rows []journal.Row) (done []packet.No, err error) {
	groups := groupByPacket(rows)
	if s.heldUsers.Any() {
		for _, group := range groups {
			if slices.ContainsFunc(winners(group), s.heldUsers.Has) {
				s.settling.Suspects.Add(group.Key)
			}
		}
	}
	s.settling.Run(groups, func(rest []packetRows) error {
		done, err = s.settleTogether(ctx, rest)
		return err
	})
	return done, err
}

func (s *Settler) settleAlone(ctx context.Context, group packetRows) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if err := s.awaitWallets(ctx, group.Key, func(*packet.Packet) []string { return winners(group) }); err != nil {
		return err
	}
	_, err := s.settleTogether(ctx, []packetRows{group})
	return err
}

// awaitWallets waits for the wallets that a packet is about to pay, and notes whose is held.
// The payment itself would hold all the others while it waited.
func (s *Settler) awaitWallets(ctx context.Context, no packet.No, payees func(*packet.Packet) []string) error {
	outlines, err := s.ledger.Outlines(ctx, []packet.No{no})
	if err != nil || len(outlines) == 0 || outlines[0].Funding != packet.FromWallet {
		return err
	}
	users := payees(outlines[0].Packet)
	if held, err := s.ledger.AwaitWallets(ctx, outlines[0].Currency, users); err != nil {
		s.heldUsers.Add(held...)
		return err
	}
	s.heldUsers.Clear(users...)
	return nil
}

// groupByPacket takes rows that are sorted by packet.
func groupByPacket(rows []journal.Row) (groups []packetRows) {
	for len(rows) > 0 {
		no, n := rows[0].No, 1
		for n < len(rows) && rows[n].No == no {
			n++
		}
		groups = append(groups, packetRows{Key: no, Items: [][]journal.Row{rows[:n]}})
		rows = rows[n:]
	}
	return groups
}

func winners(group packetRows) []string {
	wins, _ := unpack(group.Items[0]) // damaged rows pay nobody
	users := make([]string, len(wins))
	for i := range wins {
		users[i] = wins[i].User
	}
	return users
}

// duePacket is one packet's part of a closing.
type duePacket = batch.Group[packet.No, struct{}]

// isolateClosing starts the workers that close packets one by one, after a held fence or wallet.
func (s *Settler) isolateClosing(ctx context.Context) *batch.Isolator[packet.No, struct{}] {
	return batch.NewIsolator(batch.Isolation[packet.No, struct{}]{
		Limits:       aloneLimits,
		OneKeyCauses: sqldb.IsLockTimeout,
		Alone: func(groups []duePacket) error {
			err := s.closeAlone(ctx, groups[0].Key)
			s.complain(ctx, err)
			return err
		},
	})
}

// closeTogether closes packets that are due, and returns how many it closed.
// Packets that may spoil the batch are left to the background.
func (s *Settler) closeTogether(ctx context.Context, due []packet.No) (closed int, err error) {
	if s.heldUsers.Any() {
		outlines, err := s.ledger.Outlines(ctx, due)
		if err != nil {
			return 0, err
		}
		for _, outline := range outlines {
			if s.heldUsers.Has(outline.SenderID) {
				s.closing.Suspects.Add(outline.No)
			}
		}
	}
	groups := make([]duePacket, len(due))
	for i, no := range due {
		groups[i] = duePacket{Key: no, Items: []struct{}{{}}}
	}
	s.closing.Run(groups, func(rest []duePacket) error {
		var waiting []packet.No
		if waiting, err = s.Close(ctx, batch.Keys(rest)); err == nil {
			closed = len(rest) - len(waiting)
		}
		return err
	})
	return closed, err
}

func (s *Settler) closeAlone(ctx context.Context, no packet.No) error {
	if ctx.Err() != nil || s.refundsHeld() {
		return ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if err := s.awaitWallets(ctx, no, func(p *packet.Packet) []string { return []string{p.SenderID} }); err != nil {
		return err
	}
	_, err := s.Close(ctx, []packet.No{no})
	return err
}
