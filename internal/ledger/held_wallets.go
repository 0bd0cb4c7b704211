package ledger

import (
	"context"
	"slices"

	"hongbao/internal/sqldb"
)

// AwaitWallets waits until users' wallets can be locked. It holds no existing wallet while it waits for another,
// as a payment to all of them would. With sqldb.ErrLockTimeout, it returns the users that it was waiting for.
func (l *Ledger) AwaitWallets(ctx context.Context, currency string, users []string) (held []string, err error) {
	for chunk := range slices.Chunk(users, sqldb.MaxList) {
		busy, absent, err := l.surveyWallets(ctx, currency, chunk)
		if err != nil {
			return nil, err
		}
		for _, user := range busy {
			if err := l.touchWallets(ctx, currency, []string{user}); err != nil {
				return []string{user}, err
			}
		}
		// Another transaction may be creating one of these, which only shows when it is created again.
		if err := l.touchWallets(ctx, currency, absent); err != nil {
			return absent, err
		}
	}
	return nil, nil
}

// surveyWallets finds, without waiting, whose wallets are locked and whose have no row.
func (l *Ledger) surveyWallets(
	ctx context.Context, currency string, users []string,
) (busy, absent []string, err error) {
	query := "SELECT user_id FROM hb_wallets WHERE user_id IN " + sqldb.Parameters(len(users)) + " AND currency = ?"
	args := append(sqldb.Arguments(users), currency)
	var present, free []string
	err = l.db.Write(ctx, func(tx sqldb.Session) (err error) {
		if present, err = sqldb.Column[string](tx, query, args...); err != nil {
			return err
		}
		free, err = sqldb.Column[string](tx, query+tx.SkipLocked, args...)
		return err
	})
	for _, user := range users {
		switch {
		case !slices.Contains(present, user):
			absent = append(absent, user)
		case !slices.Contains(free, user):
			busy = append(busy, user)
		}
	}
	return busy, absent, err
}

// touchWallets locks wallets, and lets go at once.
func (l *Ledger) touchWallets(ctx context.Context, currency string, users []string) error {
	if len(users) == 0 {
		return nil
	}
	nothing := make([]walletAmount, len(users))
	for i, user := range users {
		nothing[i].Wallet = Wallet{user, currency}
	}
	return l.db.Write(ctx, func(tx sqldb.Session) error { return credit(tx, nothing) })
}
