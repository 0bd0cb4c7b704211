package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"hongbao/internal/money"
	"hongbao/internal/sqldb"
)

// Wallet names one user's money in one currency.
type Wallet struct{ UserID, Currency string }

func (w Wallet) compare(other Wallet) int {
	if byUser := strings.Compare(w.UserID, other.UserID); byUser != 0 {
		return byUser
	}
	return cmp.Compare(w.Currency, other.Currency)
}

type walletAmount struct {
	Wallet
	money.Total
}

// Balance reads a wallet. One that was never used holds 0.
func (l *Ledger) Balance(ctx context.Context, wallet Wallet) (balance money.Total, err error) {
	err = l.db.Read(ctx).Scan("SELECT balance, carry FROM hb_wallets WHERE user_id = ? AND currency = ?",
		[]any{wallet.UserID, wallet.Currency}, &balance.Low, &balance.Carry)
	return balance, err
}

// addBalance is money.Total.Plus in SQL. Carry comes first because MySQL assigns from left to right.
var addBalance = fmt.Sprintf("carry = hb_wallets.carry + new(carry) + ((hb_wallets.balance + new(balance)) >> %d), "+
	"balance = (hb_wallets.balance + new(balance)) & %d", money.CarryBits, int64(money.LowMask))

// credit adds to wallets, creating and locking them. It reorders its argument.
func credit(tx sqldb.Session, credits []walletAmount) error {
	slices.SortFunc(credits, func(a, b walletAmount) int { return a.compare(b.Wallet) })
	merged := credits[:0]
	for _, next := range credits {
		if last := len(merged) - 1; last >= 0 && merged[last].Wallet == next.Wallet {
			merged[last].Total = merged[last].Plus(next.Total)
		} else {
			merged = append(merged, next)
		}
	}
	return writeWallets(tx, merged, tx.Upsert("user_id, currency", addBalance))
}

// lockBalances reads wallets and holds them until the transaction ends.
func lockBalances(tx sqldb.Session, wallets []Wallet) (map[Wallet]money.Total, error) {
	nothing, users := make([]walletAmount, len(wallets)), make([]any, len(wallets))
	for i, wallet := range wallets {
		nothing[i].Wallet, users[i] = wallet, wallet.UserID
	}
	if err := credit(tx, nothing); err != nil { // FOR UPDATE would not lock a wallet that has no row yet
		return nil, err
	}
	balances := make(map[Wallet]money.Total, len(wallets))
	return balances, eachBalance(tx, "user_id IN "+sqldb.Parameters(len(users)), users,
		func(w walletAmount) { balances[w.Wallet] = w.Total })
}

func eachBalance(s sqldb.Session, where string, args []any, visit func(walletAmount)) error {
	return s.Each("SELECT user_id, currency, balance, carry FROM hb_wallets WHERE "+where, args, func(rows *sql.Rows) error {
		var w walletAmount
		err := rows.Scan(&w.UserID, &w.Currency, &w.Low, &w.Carry)
		visit(w)
		return err
	})
}

// setBalances writes wallets that lockBalances has locked.
func setBalances(tx sqldb.Session, balances map[Wallet]money.Total) error {
	rows := make([]walletAmount, 0, len(balances))
	for wallet, balance := range balances {
		rows = append(rows, walletAmount{wallet, balance})
	}
	return writeWallets(tx, rows, tx.Overwrite("user_id, currency", "balance, carry"))
}

func writeWallets(tx sqldb.Session, rows []walletAmount, upsert string) error {
	return sqldb.Insert(tx, "hb_wallets (user_id, currency, balance, carry)", upsert, rows, func(args []any, w *walletAmount) []any {
		return append(args, w.UserID, w.Currency, w.Low, w.Carry)
	})
}
