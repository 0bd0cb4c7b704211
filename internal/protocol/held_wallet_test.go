package protocol

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"hongbao/internal/ledger"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/testenv"
	"hongbao/internal/testenv/rig"
)

// SQLite has no tests here: its one writer holds all wallets or none.

// lockWait is how long the servers let a statement wait for a lock.
const lockWait = time.Second

// holdWallet locks a wallet as a hung node does, but on a connection that has no timeouts.
func holdWallet(t *testing.T, s *rig.Site, user string) (release func() error) {
	t.Helper()
	db, err := testenv.OpenSQL(s.URL)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	tx, err := db.BeginTx(t.Context(), nil)
	must(t, err)
	lock := "UPDATE hb_wallets SET balance = balance + 1 WHERE user_id = '%s' AND currency = '%s'"
	_, err = tx.ExecContext(t.Context(), fmt.Sprintf(lock, user, money.DefaultCurrency))
	must(t, err)
	return tx.Rollback
}

func depositOne(ctx context.Context, n *rig.Node, user, key string) error {
	_, _, err := n.Transfer(ctx, key, ledger.Entry{Wallet: rig.Wallet(user), Type: ledger.Deposit, Amount: 1})
	return err
}

// wantNoLockWaits repeats a step until many in a row have each taken less than half of a lock wait.
// A busy machine only makes that take longer, while behind a lock that is waited for again and again it never happens.
func wantNoLockWaits(t *testing.T, what string, step func()) {
	t.Helper()
	quickSince := time.Now()
	testenv.Eventually(t, what, func() bool {
		started := time.Now()
		step()
		if time.Since(started) > lockWait/2 {
			quickSince = time.Now()
		}
		return time.Since(quickSince) > 2*lockWait
	})
}

func TestHeldWalletHoldsUpNoOtherDeposit(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		node := s.Node()
		must(t, depositOne(t.Context(), node, "held", "first"))
		release := holdWallet(t, s, "held")
		asking, stopAsking := context.WithCancel(t.Context())
		var askers sync.WaitGroup
		defer askers.Wait()
		defer stopAsking()
		for range 3 {
			askers.Go(func() {
				for asking.Err() == nil {
					if depositOne(asking, node, "held", "second") == nil {
						t.Error("a deposit went into a wallet that is held")
					}
				}
			})
		}

		var deposits int64
		wantNoLockWaits(t, "others' deposits no longer wait", func() {
			deposits++
			must(t, depositOne(t.Context(), node, "ann", fmt.Sprint(deposits)))
		})

		stopAsking()
		askers.Wait()
		must(t, release())
		must(t, depositOne(t.Context(), node, "held", "second"))
		s.WantBooks(balances{"ann": deposits, "held": 2})
	})
}

func TestHeldWalletHoldsUpNoOtherSettlement(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		node := s.Node()
		must(t, depositOne(t.Context(), node, "held", "first"))
		must(t, depositOne(t.Context(), node, "ann", "first"))
		release := holdWallet(t, s, "held")
		// Ann wins beside the held wallet too, and hers is locked first.
		var rounds int64
		win := func() (free *packet.Packet) {
			rounds++
			stuck, free := s.Send(2), s.Send(1)
			s.Append(stuck, s.Advance(stuck), s.Win("ann", 0), s.Win("held", 1))
			s.Append(free, s.Advance(free), s.Win("ann", 0))
			return free
		}
		sharesABatch := win()
		node.Settling()
		s.AwaitState(sharesABatch, packet.Finished)

		wantNoLockWaits(t, "other packets no longer wait", func() { s.AwaitState(win(), packet.Finished) })

		must(t, release())
		s.WantBooks(balances{"ann": 1 + 2*rounds*rig.Share(0), "held": 1 + rounds*rig.Share(1)})
	})
}

func TestHeldWalletHoldsUpNoOtherRefund(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		node, stuck := s.Node(), make([]*packet.Packet, 100) // they fall due one after the other
		for i := range stuck {
			stuck[i] = s.Send(1)
		}
		release := holdWallet(t, s, rig.Sender)
		node.Sweeping()

		order := packet.DefaultOrder()
		order.SenderID, order.Currency, order.Amount, order.Count = "ann", money.DefaultCurrency, 1, 1
		must(t, depositOne(t.Context(), node, "ann", "first"))
		sends := 0
		wantNoLockWaits(t, "other refunds no longer wait", func() {
			sends++
			p, err := node.Send(t.Context(), fmt.Sprint(sends), order)
			must(t, err)
			must(t, s.Ledger.MarkCancelled(t.Context(), []packet.No{p.No}))
			if sends <= len(stuck) {
				must(t, s.Ledger.MarkCancelled(t.Context(), []packet.No{stuck[sends-1].No}))
			}
			s.AwaitState(p, packet.Cancelled)
		})

		must(t, release())
		s.Skip(rig.Life)
		for _, p := range stuck {
			testenv.Eventually(t, "the packet is closed", func() bool { return !s.Progress(p).State.Live() })
		}
		s.WantBooks(balances{"ann": 1, rig.Sender: int64(len(stuck)) * rig.Share(0)})
	})
}
