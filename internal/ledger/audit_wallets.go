package ledger

import (
	"database/sql"
	"slices"

	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
	"hongbao/internal/wallets"
)

// auditWallets reads the users' side. A wallet holds what its row says, and its credits that are not written yet.
func (r *Report) auditWallets(snapshot sqldb.Session, check *walletCheck) error {
	for _, count := range []func(sqldb.Session, *walletCheck) error{r.countEntries, r.countRows, r.countHistory, r.countCredits} {
		if err := count(snapshot, check); err != nil {
			return err
		}
	}
	return nil
}

func (r *Report) countEntries(snapshot sqldb.Session, check *walletCheck) error {
	var e Entry
	return snapshot.Each("SELECT user_id, currency, type, amount FROM hb_entries", nil, func(rows *sql.Rows) error {
		err := rows.Scan(&e.UserID, &e.Currency, &e.Type, &e.Amount)
		check.entry(e.Wallet, e.Amount)
		if books := r.books(e.Currency); e.Type == Deposit {
			books.Deposited = books.Deposited.Add(e.Amount)
		} else if e.Type == Withdrawal {
			books.Withdrawn = books.Withdrawn.Add(-e.Amount)
		}
		return err
	})
}

func (r *Report) countRows(snapshot sqldb.Session, check *walletCheck) error {
	var wallet Wallet
	var bucket int64
	var balance money.Total
	var recent sql.RawBytes
	return snapshot.Each("SELECT bucket, user_id, currency, balance, carry, recent FROM hb_wallets", nil, func(rows *sql.Rows) error {
		if err := rows.Scan(&bucket, &wallet.UserID, &wallet.Currency, &balance.Low, &balance.Carry, &recent); err != nil {
			return err
		}
		r.Wallets++
		if int(bucket) != wallets.BucketOf(wallet.UserID) {
			r.find("wallet %q (%s): it is in the wrong bucket, where no read finds it", wallet.UserID, wallet.Currency)
		}
		r.countHeld(check, wallet, balance)
		claims, _ := wallets.UnpackClaims(wallet, recent) // damage shows as claims that are missing
		for _, claim := range claims {
			check.kept(claim)
		}
		return nil
	})
}

func (r *Report) countHeld(check *walletCheck, wallet Wallet, amount money.Total) {
	books := r.books(wallet.Currency)
	books.InWallets = books.InWallets.Plus(amount)
	check.held(wallet, amount)
}

func (r *Report) countHistory(snapshot sqldb.Session, check *walletCheck) error {
	var marked, having int
	err := snapshot.Scan("SELECT (SELECT COUNT(*) FROM hb_wallets WHERE has_older = 1), "+
		"(SELECT COUNT(*) FROM (SELECT DISTINCT user_id, currency FROM hb_history) h)", nil, &marked, &having)
	if err != nil {
		return err
	}
	if marked != having {
		r.find("%d wallets have claims in hb_history, but %d say so", having, marked)
	}
	var c wallets.Claim
	const query = "SELECT user_id, currency, claimed_at, packet_no, slot, ticket, amount, to_wallet FROM hb_history"
	return snapshot.Each(query, nil, func(rows *sql.Rows) error {
		err := rows.Scan(&c.User, &c.Currency, &c.AtUs, &c.No, &c.Slot, &c.Ticket, &c.Amount, &c.ToWallet)
		check.kept(c)
		return err
	})
}

func (r *Report) countCredits(snapshot sqldb.Session, check *walletCheck) error {
	written, err := sqldb.Column[int64](snapshot, "SELECT written FROM hb_buckets ORDER BY bucket")
	if err != nil || len(written) != wallets.Buckets {
		r.find("hb_buckets has %d rows, not %d", len(written), wallets.Buckets)
		return err
	}
	if err := r.checkCreditHead(snapshot, slices.Max(written)); err != nil {
		return err
	}
	var seq int64
	var packed sql.RawBytes
	return snapshot.Each("SELECT seq, wins FROM hb_credits", nil, func(rows *sql.Rows) error {
		err := rows.Scan(&seq, &packed)
		for _, winnings := range packet.UnpackWinnings(packed) {
			for _, win := range winnings.Wins {
				if claim := wallets.ClaimOf(&winnings, win); seq > written[wallets.BucketOf(win.User)] {
					r.countHeld(check, claim.Wallet(), money.Of(claim.Credit()))
					check.kept(claim)
				}
			}
		}
		return err
	})
}

// checkCreditHead finds what would harm later credits: a bucket that is ahead of the log would skip them.
func (r *Report) checkCreditHead(snapshot sqldb.Session, mostWritten int64) error {
	var head, last int64
	const query = "SELECT seq, (SELECT COALESCE(MAX(c.seq), 0) FROM hb_credits c) FROM hb_credit_head"
	if err := snapshot.Scan(query, nil, &head, &last); err != nil {
		return err
	}
	if head != last || mostWritten > last {
		r.find("hb_credits ends at %d, but hb_credit_head is at %d and hb_buckets goes up to %d", last, head, mostWritten)
	}
	return nil
}
