package wallets

import (
	"database/sql"
	"slices"

	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// Row is a wallet as it is stored.
type Row struct {
	Wallet
	Balance  money.Total
	Recent   []Claim
	HasOlder bool
	// Written is the seq up to which the row has its credits.
	Written int64
}

// ReadRows reads every wallet of some users.
func ReadRows(s sqldb.Session, users []string) (map[string][]Row, error) {
	byUser := make(map[string][]Row, len(users))
	for chunk := range slices.Chunk(users, usersAtOnce) {
		rows, err := readRows(s, chunk, 0)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			byUser[row.UserID] = append(byUser[row.UserID], row)
		}
	}
	return byUser, nil
}

// readRows reads the rows that have at least so many bytes of claims.
func readRows(s sqldb.Session, users []string, leastBytes int) ([]Row, error) {
	from, args := fromUsers(s, users)
	return scanRows(s, "w.recent", from+" AND LENGTH(w.recent) >= ?", append(args, leastBytes))
}

// scanRows reads a bucket's seq in the same statement as its rows, so that the two agree.
func scanRows(s sqldb.Session, recent, from string, args []any) (rows []Row, err error) {
	query := "SELECT w.user_id, w.currency, w.balance, w.carry, w.has_older, " +
		"(SELECT b.written FROM hb_buckets b WHERE b.bucket = w.bucket), " + recent + from
	var row Row
	var packed sql.RawBytes
	into := []any{&row.UserID, &row.Currency, &row.Balance.Low, &row.Balance.Carry, &row.HasOlder, &row.Written, &packed}
	err = s.Each(query, args, func(result *sql.Rows) (err error) {
		if err := result.Scan(into...); err != nil {
			return err
		}
		row.Recent, err = UnpackClaims(row.Wallet, packed)
		rows = append(rows, row)
		return err
	})
	return rows, err
}

// fromUsers selects the rows of some users from hb_wallets, named w.
func fromUsers(s sqldb.Session, users []string) (from string, args []any) {
	args = make([]any, 0, 2*len(users)+1)
	for _, user := range users {
		args = append(args, int64(BucketOf(user)), user)
	}
	return " FROM hb_wallets w" + s.Using("PRIMARY") + " WHERE " + s.InPairs("w.bucket", "w.user_id", len(users)), args
}

// Lock reads balances for spending, and holds the wallets until the transaction ends. A balance has the credits that
// the follower knows. It never has one twice: a write of a wallet takes its lock, and moves its bucket's seq with it.
func (f *Follower) Lock(tx sqldb.Session, wallets []Wallet) (map[Wallet]money.Total, error) {
	balances, nothing := make(map[Wallet]money.Total, len(wallets)), make([]Change, 0, len(wallets))
	var users []string
	for _, wallet := range wallets {
		if _, twice := balances[wallet]; !twice {
			balances[wallet] = money.Total{}
			nothing, users = append(nothing, Change{Wallet: wallet}), append(users, wallet.UserID)
		}
	}
	if !tx.Embedded() { // there the transaction has the whole database
		if err := Add(tx, nothing); err != nil { // FOR UPDATE would not lock a wallet that has no row yet
			return nil, err
		}
	}
	credits, err := f.verifiedCredits(tx, wallets)
	if err != nil {
		return nil, err
	}
	written := map[Wallet]int64{}
	for chunk := range slices.Chunk(users, usersAtOnce) {
		from, args := fromUsers(tx, chunk)
		rows, err := scanRows(tx, "NULL", from, args)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			balances[row.Wallet], written[row.Wallet] = row.Balance, row.Written
		}
	}
	for wallet, own := range credits {
		for _, credit := range own {
			if credit.Seq > written[wallet] {
				balances[wallet] = balances[wallet].Add(credit.Credit())
			}
		}
	}
	return balances, nil
}

// verifiedCredits lists the wallets' credits, or none if the database does not bear them out.
func (f *Follower) verifiedCredits(tx sqldb.Session, wallets []Wallet) (map[Wallet][]Credit, error) {
	buckets := make(map[Wallet]bucket, len(wallets))
	f.mu.RLock()
	upTo := f.tail.position
	for _, wallet := range wallets {
		buckets[wallet] = f.tail.buckets[BucketOf(wallet.UserID)]
	}
	f.mu.RUnlock()
	credits := map[Wallet][]Credit{}
	for wallet, b := range buckets {
		for _, credit := range b.of(wallet.UserID) {
			if credit.Currency == wallet.Currency {
				credits[wallet] = append(credits[wallet], credit)
			}
		}
	}
	if len(credits) == 0 {
		return nil, nil
	}
	if known, err := upTo.isInLog(tx); err != nil || !known {
		return nil, err
	}
	return credits, nil
}

// ClaimsOn finds the claims that some users hold on some packets. One may come twice.
// It reads in the order in which claims move: the log, a wallet's row, then hb_history.
func (f *Follower) ClaimsOn(s sqldb.Session, users []string, nos []packet.No) (claims []Claim, err error) {
	users = slices.Compact(slices.Sorted(slices.Values(users)))
	for _, user := range users {
		for _, credit := range f.Of(user) {
			claims = append(claims, credit.Claim)
		}
	}
	rows, err := ReadRows(s, users)
	if err != nil {
		return nil, err
	}
	var busy []string
	for user, own := range rows {
		for _, row := range own {
			claims = append(claims, row.Recent...)
		}
		if slices.ContainsFunc(own, func(row Row) bool { return row.HasOlder }) {
			busy = append(busy, user)
		}
	}
	older, err := OlderOn(s, busy, nos)
	return append(slices.DeleteFunc(claims, func(c Claim) bool { return !slices.Contains(nos, c.No) }), older...), err
}
