package protocol

import (
	"sync"
	"testing"

	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/sqldb"
	"hongbao/internal/testenv"
	"hongbao/internal/testenv/rig"
	"hongbao/internal/wallets"
)

func TestListsGiveWayBeforeWalletsAndGrabsWhenGrabsQueueUp(t *testing.T) {
	s := rig.New(t, rig.SQLite)
	p, node := s.Send(3), s.Node().Settling()
	wantSlot(t, node.Grab(p, "ann"), packet.Won, 0)
	s.AwaitSettled()

	var work sync.WaitGroup
	stalled, release := make(chan struct{}), make(chan struct{})
	resume := sync.OnceFunc(func() { close(release); work.Wait() })
	defer resume()
	work.Go(func() {
		_ = s.JournalDB.Write(t.Context(), func(sqldb.Session) error { close(stalled); <-release; return nil })
	})
	<-stalled
	list := func() error {
		_, err := node.History(t.Context(), rig.Wallet("ann"), wallets.Newest, 1)
		return err
	}
	testenv.Eventually(t, "lists are refused", func() bool {
		work.Go(func() { node.Try(p, "bob") })
		return problem.Is(list(), problem.Unavailable)
	})
	if balance, err := node.Reader.Balance(t.Context(), rig.Wallet("ann")); err != nil || balance.Low != rig.Share(0) {
		t.Errorf("the wallet reads %s, %v", balance, err)
	}

	resume()
	if g := node.Grab(p, "bob"); !g.Outcome.Holds() {
		t.Errorf("bob got %s", g.Outcome)
	}
	testenv.Eventually(t, "lists are served again", func() bool { return list() == nil })
}
