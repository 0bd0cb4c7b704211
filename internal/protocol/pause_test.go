package protocol

import (
	"sync"
	"testing"
	"time"

	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/testenv/rig"
)

func setPaused(t *testing.T, n *rig.Node, p *packet.Packet, paused bool) error {
	_, err := n.SetPaused(t.Context(), p, paused)
	return err
}

func pausedRain(t *testing.T, s *rig.Site) (operator *rig.Node, p *packet.Packet) {
	t.Helper()
	operator, p = s.Node().Settling(), s.Rain(2, packet.Rain{Seconds: 1000, Drops: 1000, WinChance: 1, MaxWins: 1})
	must(t, setPaused(t, operator, p, true))
	return operator, p
}

// wantPausedUntilResumed offers wins as a node does that has not heard of the pause.
func wantPausedUntilResumed(t *testing.T, s *rig.Site, operator *rig.Node, p *packet.Packet) {
	t.Helper()
	if state := s.Progress(p).State; state != packet.Paused {
		t.Fatalf("the ledger says %s, want paused", state)
	}
	if s.Append(p, s.Advance(p), s.Win("ann", 0)) {
		t.Fatal("a win was accepted after the pause had answered")
	}
	must(t, setPaused(t, operator, p, false))
	if !s.Append(p, s.Advance(p), s.Win("bob", 0)) {
		t.Fatal("a win was refused after the resume had answered")
	}
	s.WantBooks(balances{"ann": 0, "bob": rig.Share(0)})
}

func TestResumeThatTheLedgerDoesNotKeepLeavesTheGateClosed(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		operator, p := pausedRain(t, s)
		refuse := "ALTER TABLE hb_progress ADD CONSTRAINT no_resume CHECK (state <> 'open')"
		allow := "ALTER TABLE hb_progress DROP CONSTRAINT no_resume"
		if s.Kind == rig.SQLite {
			refuse = "CREATE TRIGGER no_resume BEFORE UPDATE ON hb_progress BEGIN SELECT RAISE(ABORT, 'no resume'); END"
			allow = "DROP TRIGGER no_resume"
		}
		s.Exec(s.LedgerDB, refuse)
		if setPaused(t, operator, p, false) == nil {
			t.Fatal("the resume answered, though the ledger refused it")
		}
		s.Exec(s.LedgerDB, allow)
		wantPausedUntilResumed(t, s, operator, p)
	})
}

func TestResumeThatStallsInTheLedgerCannotUndoAPause(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		operator, p := pausedRain(t, s)
		stalled, woken := make(chan struct{}), make(chan struct{})
		stall := sync.OnceFunc(func() {
			close(stalled)
			<-woken
		})
		slow := s.Node()
		slow.Ledger = ledger.New(s.LedgerDB, func() time.Time { // the clock is read under the rain's lock
			stall()
			return s.Now()
		})
		resumed := later(func() error { return setPaused(t, slow, p, false) })
		<-stalled
		err := setPaused(t, operator, p, true) // waits until the server drops the silent transaction
		close(woken)
		must(t, err)
		if <-resumed == nil {
			t.Error("the resume answered, though its transaction was dropped")
		}
		wantPausedUntilResumed(t, s, operator, p)
	})
}

func TestResumeThatStallsBeforeTheGateCannotUndoAPause(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		operator, p := pausedRain(t, s)
		far, proxy := s.Proxied()
		slow := s.Node()
		slow.Journal = journal.New(far.JournalDB)
		gateMove := proxy.Hold(map[string]string{rig.MariaDB: "START TRANSACTION", rig.Postgres: "BEGIN"}[s.Kind])
		resumed := later(func() error { return setPaused(t, slow, p, false) })
		gateMove.Await()
		must(t, setPaused(t, operator, p, true))
		gateMove.Release()
		t.Log("the resume:", <-resumed) // it came before the pause, or its connection was dropped
		wantPausedUntilResumed(t, s, operator, p)
	})
}

func TestEachPauseDefeatsTheResumesFromBeforeIt(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		operator, p := pausedRain(t, s)
		stale := s.Fence(p).Epoch
		must(t, setPaused(t, operator, p, true))
		current := s.Fence(p).Epoch
		must(t, s.Journal.Void(t.Context(), []packet.No{p.No}))

		must(t, s.Journal.Resume(t.Context(), p.No, stale))
		if gate := s.Fence(p).Gate; gate != journal.Paused {
			t.Fatalf("after a resume from before the pause, the gate is %s", gate)
		}
		must(t, s.Journal.Resume(t.Context(), p.No, current))
		if gate := s.Fence(p).Gate; gate != journal.Open {
			t.Fatalf("after a resume of that pause, the gate is %s", gate)
		}
	})
}
