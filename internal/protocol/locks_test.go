package protocol

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"hongbao/internal/grab"
	"hongbao/internal/journal"
	"hongbao/internal/packet"
	"hongbao/internal/pool"
	"hongbao/internal/sqldb"
	"hongbao/internal/testenv"
	"hongbao/internal/testenv/rig"
)

func appendLater(t *testing.T, s *rig.Site, p *packet.Packet, epoch pool.Epoch, win packet.Win) <-chan error {
	return later(func() error {
		batch := journal.Batch{Winnings: p.Winnings([]packet.Win{win}), Epoch: epoch}
		_, err := s.Journal.Append(t.Context(), []journal.Batch{batch})
		return err
	})
}

// stallAppend leaves an append open just before its commit.
func stallAppend(t *testing.T, s *rig.Site, p *packet.Packet, epoch pool.Epoch, win packet.Win) (resume func() error) {
	t.Helper()
	far, proxy := s.Proxied()
	commit := proxy.Hold(appendsWins, commits)
	appended := appendLater(t, far, p, epoch, win)
	commit.Await()
	return func() error {
		commit.Release()
		return <-appended
	}
}

func TestStalledAppendHoldsUpTheSealOnlyForAWhile(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		p := s.Send(3)
		resume := stallAppend(t, s, p, s.Advance(p), s.Win("ann", 0))
		ctx, cancel := context.WithTimeout(t.Context(), testenv.Patience)
		defer cancel()
		seal := func() error { return s.Journal.Seal(ctx, []packet.No{p.No}) }
		if err := seal(); !errors.Is(err, sqldb.ErrLockTimeout) {
			t.Fatalf("a seal beside an open append gave %v, want a lock timeout", err)
		}
		testenv.Eventually(t, "the database drops the silent transaction", func() bool { return seal() == nil })
		if err := resume(); err == nil || len(s.Rows(p)) != 0 {
			t.Errorf("the stalled append went through after the seal (error: %v)", err)
		}
	})
}

func TestNewAppendsQueueBehindAWaitingSeal(t *testing.T) {
	waiters := map[string]string{
		rig.MariaDB: "SELECT COUNT(*) FROM information_schema.PROCESSLIST " +
			"WHERE DB = DATABASE() AND ID <> CONNECTION_ID() AND INFO LIKE '%hb_pools%' AND TIME_MS > 100",
		rig.Postgres: "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
	}
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		query := waiters[s.Kind]
		if s.Kind == rig.MariaDB && s.Number(s.JournalDB, "SELECT VERSION() LIKE '%MariaDB%'") == 0 { // MySQL has no TIME_MS
			query = "SELECT COUNT(*) FROM performance_schema.data_locks WHERE OBJECT_SCHEMA = DATABASE() AND LOCK_STATUS = 'WAITING'"
		}
		// On a busy machine the seal may time out before the scene is set, which shows nothing.
		testenv.Eventually(t, "a seal outwaits the append before it", func() bool {
			p := s.Send(3)
			epoch := s.Advance(p)
			resume := stallAppend(t, s, p, epoch, s.Win("ann", 0))
			sealed := later(func() error { return s.Journal.Seal(t.Context(), []packet.No{p.No}) })
			testenv.Eventually(t, "the seal waits", func() bool { return len(sealed) > 0 || s.Number(s.JournalDB, query) >= 1 })
			second := appendLater(t, s, p, epoch, s.Win("bob", 1))
			testenv.Eventually(t, "the second append waits or ends", func() bool { return len(second) > 0 || s.Number(s.JournalDB, query) >= 2 })
			err := errors.Join(resume(), <-sealed, <-second)
			if errors.Is(err, sqldb.ErrLockTimeout) {
				return false
			}
			must(t, err)
			if rows := s.Rows(p); len(rows) != 1 {
				t.Errorf("the journal has %d rows, want only the one that was ahead of the seal", len(rows))
			}
			return true
		})
	})
}

// lockFence holds a packet's fence on a connection that has no timeouts.
func lockFence(t *testing.T, s *rig.Site, p *packet.Packet) (unlock func() error) {
	t.Helper()
	db, err := testenv.OpenSQL(s.URL)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	tx, err := db.BeginTx(t.Context(), nil)
	must(t, err)
	lock := "UPDATE hb_pools SET lease_until = 0 WHERE packet_no = %d"
	if s.Kind == rig.Postgres {
		lock = "SELECT pg_advisory_xact_lock(%d)"
	}
	_, err = tx.ExecContext(t.Context(), fmt.Sprintf(lock, p.No))
	must(t, err)
	return tx.Rollback
}

func TestLockedPoolFailsAloneInItsBatch(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		node, packets := s.Node(), make([]*packet.Packet, 12) // more than there are workers, so that some share a batch
		var grabs []grab.Grab
		for i := range packets {
			packets[i] = s.Send(3)
			wantSlot(t, node.Grab(packets[i], "ann"), packet.Won, 0)
			grabs = append(grabs, grab.Grab{PacketID: packets[i].ID, Claimant: packet.Claimant{User: "bob"}})
		}
		locked := packets[len(packets)/2]
		unlock := lockFence(t, s, locked)
		must(t, node.Engine.Grab(t.Context(), grabs))
		for _, g := range grabs {
			if g.PacketID == locked.ID {
				wantOutcome(t, g, packet.Unavailable)
			} else {
				wantSlot(t, g, packet.Won, 1)
			}
		}
		must(t, unlock())
		wantSlot(t, node.Grab(locked, "bob"), packet.AlreadyWon, 1)
	})
}

func TestLockedPacketHoldsUpNoOtherRefund(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		locked, other := s.Send(3), s.Send(2)
		s.Advance(locked)
		unlock := lockFence(t, s, locked)
		s.Skip(rig.Life)
		s.Node().Sweeping()
		s.AwaitState(other, packet.Expired)
		s.WantBalances(balances{rig.Sender: other.Amount})
		must(t, unlock())
		s.AwaitState(locked, packet.Expired)
	})
}
