package main

import (
	"context"
	"database/sql"
)

func credit(tx *sql.Tx, user string, amount int64) error {
	_, err := tx.Exec(`INSERT INTO wallets VALUES (?1, ?2) ON CONFLICT (user_id) DO UPDATE SET balance = balance + ?2`, user, amount)
	return err
}

func (c *chat) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := c.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// changed reports whether a statement wrote a row.
func changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

func (c *chat) column(ctx context.Context, query string, args ...any) (values []string, err error) {
	rows, err := c.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}
