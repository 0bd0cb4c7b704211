package ledger

import (
	"database/sql"
	"maps"
	"slices"

	"hongbao/internal/money"
	"hongbao/internal/sqldb"
)

const auditPageWallets = 20_000

func (r *Report) auditWallets(snapshot sqldb.Session) error {
	for after := ""; ; {
		last := "" // stays empty on the last page, which has no upper bound
		err := snapshot.Scan("SELECT user_id FROM hb_wallets WHERE user_id > ? ORDER BY user_id LIMIT 1 OFFSET ?",
			[]any{after, auditPageWallets}, &last)
		if err != nil {
			return err
		}
		if last == "" {
			return r.auditWalletPage(snapshot, "user_id > ?", after)
		}
		if err := r.auditWalletPage(snapshot, "user_id > ? AND user_id <= ?", after, last); err != nil {
			return err
		}
		after = last
	}
}

func (r *Report) auditWalletPage(snapshot sqldb.Session, where string, args ...any) error {
	type sides struct{ balance, entries money.Total }
	wallets := map[Wallet]sides{}
	err := eachBalance(snapshot, where, args, func(w walletAmount) {
		wallets[w.Wallet] = sides{balance: w.Total}
		books := r.books(w.Currency)
		books.InWallets = books.InWallets.Plus(w.Total)
		r.Wallets++
	})
	if err != nil {
		return err
	}
	var e Entry
	count := func(rows *sql.Rows) error {
		err := rows.Scan(&e.UserID, &e.Currency, &e.Type, &e.Amount)
		w := wallets[e.Wallet]
		wallets[e.Wallet] = sides{w.balance, w.entries.Add(e.Amount)}
		if books := r.books(e.Currency); e.Type == Deposit {
			books.Deposited = books.Deposited.Add(e.Amount)
		} else if e.Type == Withdrawal {
			books.Withdrawn = books.Withdrawn.Add(-e.Amount)
		}
		return err
	}
	if err := snapshot.Each("SELECT user_id, currency, type, amount FROM hb_entries WHERE "+where, args, count); err != nil {
		return err
	}
	if err := snapshot.Each("SELECT c.user_id, p.currency, 'claim', c.amount FROM hb_claims c"+snapshot.ThenJoin+
		"hb_packets p ON p.packet_no = c.packet_no WHERE p.funding = 'wallet' AND "+where, args, count); err != nil {
		return err
	}
	maps.DeleteFunc(wallets, func(_ Wallet, w sides) bool { return w.balance == w.entries && !w.balance.Negative() })
	for _, wallet := range slices.SortedFunc(maps.Keys(wallets), Wallet.compare) {
		r.find("wallet %q (%s): the balance is %s, but its entries add up to %s",
			wallet.UserID, wallet.Currency, wallets[wallet].balance, wallets[wallet].entries)
	}
	return nil
}
