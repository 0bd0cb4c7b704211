// Package wallets is the users' side of the books: each wallet's balance, and the claims that its user has won.
//
// Wins land on wallets all over the table, so writing them one by one would cost a page each. Settlement therefore
// only appends them to a log of credits. Every node follows that log into memory, and adds what a wallet's row still
// lacks when it reads or spends. The rows are written late and in bulk, a bucket of users at a time.
package wallets

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unsafe"

	"hongbao/internal/money"
	"hongbao/internal/sqldb"
)

// Buckets is how many buckets the users are hashed into. It is part of the stored format.
const Buckets = 1024

// BucketOf is the CRC-32 of a user's id, modulo Buckets.
func BucketOf(user string) int {
	return int(crc32.ChecksumIEEE(unsafe.Slice(unsafe.StringData(user), len(user))) % Buckets) //nolint:gosec // only read
}

// Wallet names one user's money in one currency.
type Wallet struct{ UserID, Currency string }

// Compare orders wallets by user.
func (w Wallet) Compare(other Wallet) int {
	if byUser := strings.Compare(w.UserID, other.UserID); byUser != 0 {
		return byUser
	}
	return strings.Compare(w.Currency, other.Currency)
}

// Change is what to add to a wallet's row.
type Change struct {
	Wallet
	Amount money.Total
	bucket int
	claims []byte // packed
	count  int    // of the claims
}

// addBalance is money.Total.Plus in SQL. Carry comes first because MySQL assigns from left to right.
// It uses no shift, which is unsigned in MySQL, and would refuse a carry below 0.
var addBalance = fmt.Sprintf("carry = hb_wallets.carry + new(carry) + "+
	"CASE WHEN hb_wallets.balance + new(balance) > %[1]d THEN 1 ELSE 0 END, "+
	"balance = (hb_wallets.balance + new(balance)) & %[1]d", int64(money.LowMask))

// Add changes balances. It creates the wallets, and locks them until the transaction ends. It reorders its argument.
func Add(tx sqldb.Session, changes []Change) error {
	for i := range changes {
		changes[i].bucket = BucketOf(changes[i].UserID)
	}
	return upsert(tx, merge(changes), addBalance)
}

// merge leaves one change for each wallet, in the order of the table, which is also that of the locks.
func merge(changes []Change) []Change {
	slices.SortFunc(changes, func(a, b Change) int {
		if a.bucket != b.bucket {
			return cmp.Compare(a.bucket, b.bucket)
		}
		return a.Compare(b.Wallet)
	})
	merged := changes[:0]
	for _, next := range changes {
		if last := len(merged) - 1; last >= 0 && merged[last].Wallet == next.Wallet {
			merged[last].Amount = merged[last].Amount.Plus(next.Amount)
			merged[last].claims = append(merged[last].claims, next.claims...)
			merged[last].count += next.count
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func upsert(tx sqldb.Session, changes []Change, assignments string) error {
	return sqldb.Insert(tx, "hb_wallets (bucket, user_id, currency, balance, carry, recent)",
		tx.Upsert("bucket, user_id, currency", assignments), changes,
		func(args []any, c *Change) []any {
			if c.claims == nil {
				c.claims = []byte{} // not NULL
			}
			return append(args, int64(c.bucket), c.UserID, c.Currency, c.Amount.Low, c.Amount.Carry, c.claims)
		})
}

const usersAtOnce = 256
