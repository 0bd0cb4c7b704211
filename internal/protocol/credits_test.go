package protocol

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"testing"

	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/sqldb"
	"hongbao/internal/testenv/rig"
	"hongbao/internal/wallets"
)

// withdraw goes by the credits that a follower has, without letting it catch up.
func withdraw(t *testing.T, s *rig.Site, credits *wallets.Follower, user string, amount int64) error {
	entry := ledger.Entry{Wallet: rig.Wallet(user), No: packet.NewNo(s.Now()), Type: ledger.Withdrawal, Amount: -amount}
	move := &ledger.Move{Key: sha256.Sum256([]byte(rand.Text())), Entry: entry}
	if err := s.Ledger.Post(t.Context(), credits, []*ledger.Move{move}); err != nil {
		return err
	}
	return move.Refusal
}

func wantShort(t *testing.T, err error) {
	t.Helper()
	if !problem.Is(err, problem.InsufficientFunds) {
		t.Fatalf("got %v, want insufficient_funds", err)
	}
}

func writeBucketOf(t *testing.T, credits *wallets.Follower, user string) error {
	_, err := credits.Write(t.Context(), []int{wallets.BucketOf(user)})
	return err
}

func wantAnnsRow(t *testing.T, s *rig.Site, want int64) {
	t.Helper()
	if got := s.StoredBalance("ann"); got != want {
		t.Fatalf("ann's row has %d, want %d", got, want)
	}
}

// loseSettlement takes the database back to before its only settlement.
func loseSettlement(s *rig.Site, p *packet.Packet) {
	const reset = "UPDATE hb_progress SET claimed_count = 0, claimed_amount = 0, slot_mark = 0 WHERE packet_no = ?"
	s.Exec(s.LedgerDB, reset, int64(p.No))
	s.Exec(s.LedgerDB, "DELETE FROM hb_claim_runs")
	s.Exec(s.LedgerDB, "DELETE FROM hb_credits")
	s.Exec(s.LedgerDB, "UPDATE hb_credit_head SET seq = 0")
}

func TestCreditIsSpentOnceWhetherWrittenBeforeOrAfter(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		settleNow(t, s, s.Send(2), s.Win("ann", 0), s.Win("bob", 1))
		credits := s.Reader().Unwritten // it keeps both, since another writes them
		must(t, withdraw(t, s, credits, "ann", rig.Share(0)))
		wantShort(t, withdraw(t, s, credits, "ann", 1))
		s.WantBooks(balances{"ann": 0})

		writeWallets(t, s)
		wantShort(t, withdraw(t, s, credits, "ann", 1))
		wantShort(t, withdraw(t, s, credits, "bob", rig.Share(1)+1))
		must(t, withdraw(t, s, credits, "bob", rig.Share(1)))
		s.WantBooks(balances{"ann": 0, "bob": 0})
	})
}

func TestSpendAndWriteOfOneWalletTakeTurns(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		far, proxy := s.Proxied()
		settleNow(t, s, s.Send(2), s.Win("ann", 0))
		spender, writer, read := far.Reader().Unwritten, s.Reader().Unwritten, proxy.Hold("FROM hb_wallets")
		spent := later(func() error { return withdraw(t, far, spender, "ann", rig.Share(0)) })
		read.Await()
		if err := writeBucketOf(t, writer, "ann"); !errors.Is(err, sqldb.ErrLockTimeout) {
			t.Errorf("a write in the middle of a spend gave %v, want a lock timeout", err)
		}
		read.Release()
		must(t, <-spent)
		must(t, writeBucketOf(t, writer, "ann"))
		wantShort(t, withdraw(t, far, spender, "ann", 1))
		s.WantBooks(balances{"ann": 0})
	})
}

func TestWinOnAnotherNodeCanBeSpentAtOnce(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, node := s.Send(3), s.Node().Settling()
		epoch := s.Advance(p)
		s.Append(p, epoch, s.Win("ann", 0))
		all := ledger.Entry{Wallet: rig.Wallet("ann"), Type: ledger.Withdrawal, Amount: rig.Share(0)}
		_, _, err := node.Transfer(t.Context(), "key", all)
		must(t, err)

		s.Append(p, epoch, s.Win("bob", 1))
		order := packet.DefaultOrder()
		order.SenderID, order.Amount, order.Count = "bob", rig.Share(1), 1
		_, err = node.Send(t.Context(), "key", order)
		must(t, err)
		s.WantBooks(balances{"ann": 0, "bob": 0})
	})
}

func TestWinThatSettlementRefusesCannotBeSpent(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, node := s.Send(3), s.Node().Settling()
		settleNow(t, s, p, s.Win("ann", 0))
		s.Append(p, s.Advance(p), s.Win("bob", 0))
		one := ledger.Entry{Wallet: rig.Wallet("bob"), Type: ledger.Withdrawal, Amount: 1}
		_, _, err := node.Transfer(t.Context(), "key", one)
		wantShort(t, err)
	})
}

func TestNodesThatKnowMoreOrLessWriteEachCreditOnce(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		settleNow(t, s, s.Send(2), s.Win("ann", 0))
		behind, stalled := s.Reader().Unwritten, s.Reader().Unwritten
		settleNow(t, s, s.Send(2), s.Win("ann", 1))
		ahead := s.Reader().Unwritten

		must(t, writeBucketOf(t, behind, "ann"))
		wantAnnsRow(t, s, rig.Share(0))
		must(t, writeBucketOf(t, ahead, "ann")) // only learns that its first credit is written
		must(t, writeBucketOf(t, ahead, "ann"))
		must(t, writeBucketOf(t, stalled, "ann"))
		wantAnnsRow(t, s, rig.Share(0)+rig.Share(1))
		if left := behind.Count() + stalled.Count() + ahead.Count(); left != 0 {
			t.Errorf("the nodes still hold %d credits", left)
		}
		s.WantBooks(nil)
	})
}

func TestBucketThatAnotherNodeIsWritingIsPassedOver(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		far, proxy := s.Proxied()
		settleNow(t, s, s.Send(2), s.Win("ann", 0))
		slow, quick, write := far.Reader().Unwritten, s.Reader().Unwritten, proxy.Hold("INSERT INTO hb_wallets")
		written := later(func() error { return writeBucketOf(t, slow, "ann") })
		write.Await()
		must(t, writeBucketOf(t, quick, "ann"))
		write.Release()
		must(t, <-written)
		wantAnnsRow(t, s, rig.Share(0))
	})
}

func TestWriteCountsOnceWhenTheReplyToItsCommitIsLost(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		far, proxy := s.Proxied()
		settleNow(t, s, s.Send(2), s.Win("ann", 0))
		credits, lost := far.Reader().Unwritten, proxy.DropReply("UPDATE hb_buckets", commits)
		_ = writeBucketOf(t, credits, "ann") // the outcome is unknown, so the node repeats it
		lost.Await()
		must(t, writeBucketOf(t, credits, "ann"))
		wantAnnsRow(t, s, rig.Share(0))
	})
}

func TestLogIsPrunedOnlyAsFarAsItIsWritten(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, users := s.Send(4), []string{"ann", "bob", "cat"}
		for slot, user := range users {
			settleNow(t, s, p, s.Win(user, slot))
		}
		credits := s.Reader().Unwritten
		for _, step := range []struct {
			written string
			left    int64
		}{{"bob", 3}, {"ann", 1}, {"cat", 1}} { // the last row always stays
			must(t, writeBucketOf(t, credits, step.written))
			err := credits.Prune(t.Context())
			must(t, err)
			if left := s.Number(s.LedgerDB, "SELECT COUNT(*) FROM hb_credits"); left != step.left {
				t.Errorf("once %s is written the log has %d rows, want %d", step.written, left, step.left)
			}
			s.WantBooks(balances{"ann": rig.Share(0), "bob": rig.Share(1), "cat": rig.Share(2)})
		}
	})
}

func TestNodeThatMissedPrunedCreditsReadsThemAllTheSame(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, wins := s.Send(5), drops(s, "ann", 0, 4)
		settleNow(t, s, p, wins[0])
		stalled := s.Node()
		wantReads(t, "before the stall", stalled, p, wins[:1])
		settleNow(t, s, p, wins[1])
		settleNow(t, s, p, wins[2])
		writeWallets(t, s)
		settleNow(t, s, p, wins[3])
		must(t, stalled.Reader.Fetch(t.Context()))
		wantReads(t, "after the stall", stalled, p, wins)
	})
}

func TestCreditThatACrashLostIsNeitherSpentNorWritten(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p := s.Send(3)
		settleNow(t, s, p, s.Win("ann", 0))
		misled := s.Reader()
		loseSettlement(s, p)
		settleNow(t, s, p, s.Win("bob", 0)) // under the same seq

		wantShort(t, withdraw(t, s, misled.Unwritten, "ann", 1))
		must(t, writeBucketOf(t, misled.Unwritten, "ann"))
		wantAnnsRow(t, s, 0)

		must(t, misled.Fetch(t.Context()))
		wantShort(t, withdraw(t, s, misled.Unwritten, "ann", 1))
		must(t, withdraw(t, s, misled.Unwritten, "bob", rig.Share(0)))
		s.WantBooks(balances{"ann": 0, "bob": 0})
	})
}
