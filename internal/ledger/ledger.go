// Package ledger keeps the money: packets, their shares and their claims, and what moves in and out of wallets.
//
// Transactions lock packets before wallets, and each kind in sorted order. The log of credits comes last.
package ledger

import (
	"context"
	"time"

	"hongbao/internal/admin"
	"hongbao/internal/outbox"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
	"hongbao/internal/wallets"
)

// Ledger is the ledger in one database.
type Ledger struct {
	// Outbox and Admin are the other stores in the ledger's database.
	Outbox *outbox.Outbox
	Admin  *admin.Store

	db  *sqldb.DB
	now func() time.Time
	// Commit runs the transactions whose loss must be noticed.
	Commit sqldb.Committer
	// Verify fails if the database has gone back in time. It follows a read that something outside the database will rest on.
	Verify func(context.Context) error
}

// Wallet names one user's money in one currency.
type Wallet = wallets.Wallet

// New uses a database that has the ledger schema.
func New(db *sqldb.DB, now func() time.Time) *Ledger {
	l := &Ledger{db: db, now: now, Commit: db.Write, Verify: func(context.Context) error { return nil }}
	// The outbox commits as the ledger does, also after Commit has been replaced.
	commit := func(ctx context.Context, write func(sqldb.Session) error) error { return l.Commit(ctx, write) }
	l.Outbox = outbox.New(db, commit, now)
	l.Admin = admin.New(db, now)
	return l
}

func packetEvent(kind packet.EventType, no packet.No, amount int64, at time.Time) packet.Event {
	return packet.Event{Type: kind, No: no, Win: packet.Win{Amount: amount, AtUs: at.UnixMicro()}}
}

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
