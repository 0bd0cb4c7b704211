// Package admin keeps what operators work with: their accounts and logins, the settings, and the log of their actions.
package admin

import (
	"time"

	"hongbao/internal/sqldb"
)

// Store is the operators' tables in one database.
type Store struct {
	db  *sqldb.DB
	now func() time.Time
}

// New uses a database that has the ledger schema.
func New(db *sqldb.DB, now func() time.Time) *Store { return &Store{db: db, now: now} }
