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
	"hongbao/internal/wallets"
)

// SQLite has no tests here: its one writer holds all wallets or none.

// lockWait is how long the servers let a statement wait for a lock.
const lockWait = time.Second

// holdWallet locks a wallet as a hung node does.
func holdWallet(t *testing.T, s *rig.Site, user string) (release func() error) {
	t.Helper()
	const lock = "UPDATE hb_wallets SET balance = balance + 1 WHERE bucket = %d AND user_id = '%s' AND currency = '%s'"
	return holdRows(t, s, fmt.Sprintf(lock, wallets.BucketOf(user), user, money.DefaultCurrency))
}

// holdRows leaves a statement's transaction open, on a connection that has no timeouts.
func holdRows(t *testing.T, s *rig.Site, statement string) (release func() error) {
	t.Helper()
	db, err := testenv.OpenSQL(s.URL)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	tx, err := db.BeginTx(t.Context(), nil)
	must(t, err)
	_, err = tx.ExecContext(t.Context(), statement)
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

func TestHeldWalletHoldsUpNoSettlementAndNoOtherBucket(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		node := s.Node()
		must(t, depositOne(t.Context(), node, "held", "first"))
		release := holdWallet(t, s, "held")
		var rounds int64
		win := func() *packet.Packet {
			rounds++
			p := s.Send(2)
			s.Append(p, s.Advance(p), s.Win("ann", 0), s.Win("held", 1))
			return p
		}
		win()
		node.Settling().Writing()
		wantNoLockWaits(t, "settlement does not wait", func() {
			if node.Settler.CatchUp(t.Context(), win().No) {
				t.Fatal("a win of the held wallet was not settled")
			}
		})
		testenv.Eventually(t, "the other bucket is written", func() bool {
			return s.StoredBalance("ann") == rounds*rig.Share(0)
		})

		must(t, release())
		testenv.Eventually(t, "all is written", func() bool { return node.Reader.Backlog() == 0 })
		s.WantBooks(balances{"ann": rounds * rig.Share(0), "held": 1 + rounds*rig.Share(1)})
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
