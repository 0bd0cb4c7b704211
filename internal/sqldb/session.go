package sqldb

import (
	"context"
	"database/sql"
	"slices"

	"hongbao/internal/breaker"
)

type conn interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
}

// Session runs statements, inside a transaction or not. Parameters are written as ?.
type Session struct {
	*Dialect
	ctx     context.Context // a session lasts for one call
	conn    conn
	breaker *breaker.Breaker // nil inside a transaction, which is guarded whole
	outside *DB              // nil inside a transaction
	// failure is a transaction's first failed statement. MySQL may have rolled back, and would commit a later one alone.
	failure *error
}

// try runs a statement unless an earlier one of the transaction has failed.
func (s Session) try(statement func() error) error {
	if s.failure == nil {
		return s.breaker.Do(statement)
	}
	if *s.failure == nil {
		*s.failure = statement()
	}
	return *s.failure
}

// mayReachReplica reports whether a statement needs a transaction to be sure of the primary.
func (s Session) mayReachReplica() bool { return s.outside != nil && s.outside.SplitsReads() }

func (s Session) inTransaction(statement func(Session) error) error {
	return s.breaker.Do(func() error { return s.outside.transact(s.ctx, s.outside.reader, nil, statement) })
}

// Exec runs a statement.
func (s Session) Exec(query string, args ...any) error {
	if s.mayReachReplica() {
		return s.inTransaction(func(tx Session) error { return tx.Exec(query, args...) })
	}
	return s.try(func() error {
		_, err := s.conn.ExecContext(s.ctx, s.rebind(query), args...)
		return err
	})
}

// Change runs a statement of a transaction, and reports whether it changed any row.
func (s Session) Change(query string, args ...any) (changed bool, err error) {
	err = s.try(func() error {
		result, err := s.conn.ExecContext(s.ctx, s.rebind(query), args...)
		if err != nil {
			return err
		}
		rows, err := result.RowsAffected()
		changed = rows > 0
		return err
	})
	return changed, err
}

// Each calls visit for every row of a query.
func (s Session) Each(query string, args []any, visit func(*sql.Rows) error) error {
	if s.mayReachReplica() {
		return s.inTransaction(func(tx Session) error { return tx.Each(query, args, visit) })
	}
	var rows *sql.Rows
	err := s.try(func() (err error) {
		rows, err = s.conn.QueryContext(s.ctx, s.rebind(query), args...) //nolint:rowserrcheck // checked below
		return err
	})
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	if s.mayReachReplica() { // noticed only now, perhaps by the connection that was opened for this query
		_ = rows.Close()
		return s.Each(query, args, visit)
	}
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	if s.failure != nil && *s.failure == nil {
		*s.failure = rows.Err()
	}
	return rows.Err()
}

// Scan reads a query of at most one row. Without a row, the destinations stay as they are.
func (s Session) Scan(query string, args []any, into ...any) error {
	return s.Each(query, args, func(rows *sql.Rows) error { return rows.Scan(into...) })
}

// All collects a query's rows. fields gives the destinations within one item.
func All[T any](s Session, fields func(*T) []any, query string, args ...any) ([]T, error) {
	var items []T
	var item T
	into := fields(&item)
	err := s.Each(query, args, func(rows *sql.Rows) error {
		err := rows.Scan(into...)
		items = append(items, item)
		return err
	})
	if err != nil {
		return nil, err
	}
	return items, nil
}

// Column collects the values of a query with one column.
func Column[T any](s Session, query string, args ...any) ([]T, error) {
	return All(s, func(value *T) []any { return []any{value} }, query, args...)
}

// LockFairly locks keys until the transaction ends, on the database whose row locks are unfair:
// PostgreSQL lets new share locks pass a waiting writer. Elsewhere row locks suffice, and it does nothing.
func LockFairly[T ~int64](s Session, keys []T, exclusive bool) error {
	if !s.advisoryLocks {
		return nil
	}
	lock := "pg_advisory_xact_lock_shared"
	if exclusive {
		lock = "pg_advisory_xact_lock"
	}
	list := Numbers(slices.Sorted(slices.Values(keys)))
	return s.Exec("SELECT " + lock + "(k) FROM unnest(ARRAY[" + list[1:len(list)-1] + "]::bigint[]) AS k")
}
