// Package ledger keeps the money: wallets, packets, their shares and their claims.
//
// Transactions lock packets before wallets, and each kind in sorted order.
package ledger

import (
	"time"

	"hongbao/internal/sqldb"
)

// Ledger is the ledger in one database.
type Ledger struct {
	db  *sqldb.DB
	now func() time.Time
}

// New uses a database that has the ledger schema.
func New(db *sqldb.DB, now func() time.Time) *Ledger { return &Ledger{db: db, now: now} }

// microseconds is how a time is stored. The zero time is 0.
func microseconds(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

func timeOf(microseconds int64) time.Time {
	if microseconds == 0 {
		return time.Time{}
	}
	return time.UnixMicro(microseconds)
}
