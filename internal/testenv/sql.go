package testenv

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"

	_ "github.com/go-sql-driver/mysql" // registers "mysql"
	_ "github.com/jackc/pgx/v5/stdlib" // registers "pgx"
)

const sqlUser = "hongbao"

// sqlPassword is the same on all the servers of a process, so that one can take the place of another.
var sqlPassword = rand.Text()

// SQL is a database server that syncs every commit to disk.
type SQL struct {
	*server
	scheme    string // also the name of the database that always exists
	databases atomic.Int64
}

// startSQL starts program once prepare has created its data and set its arguments.
func startSQL(scheme, program string, prepare func(*SQL) error) (*SQL, error) {
	base, err := newServer(program)
	if err != nil {
		return nil, err
	}
	s := &SQL{server: base, scheme: scheme}
	if err = prepare(s); err == nil {
		err = s.Restart()
	}
	if err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// NewDatabase creates an empty database, and returns its mysql:// or postgres:// URL.
func (s *SQL) NewDatabase() (string, error) {
	db, err := OpenSQL(s.url(s.scheme))
	if err != nil {
		return "", err
	}
	defer db.Close()
	name := fmt.Sprintf("hongbao_%d", s.databases.Add(1))
	if _, err := db.Exec("CREATE DATABASE " + name); err != nil {
		return "", fmt.Errorf("create database %s: %w", name, err)
	}
	return s.url(name), nil
}

// do runs statements in turn, until one fails.
func (s *SQL) do(statements ...string) error {
	for _, statement := range statements {
		if _, err := s.row(statement); err != nil {
			return err
		}
	}
	return nil
}

// row runs a statement on a connection of its own, and returns its first row by column, if it has one.
func (s *SQL) row(statement string) (map[string]string, error) {
	db, err := OpenSQL(s.url(s.scheme))
	if err != nil {
		return nil, err
	}
	defer db.Close()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	rows, err := db.QueryContext(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	if !rows.Next() {
		return nil, rows.Err()
	}
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	values := make([]any, len(columns))
	for i := range values {
		values[i] = new(sql.NullString)
	}
	if err := rows.Scan(values...); err != nil {
		return nil, err
	}
	row := map[string]string{}
	for i, column := range columns {
		row[column] = values[i].(*sql.NullString).String
	}
	return row, nil
}

// await repeats a query until it selects true in a column named done.
func (s *SQL) await(query string) (err error) {
	ended := Within(Patience, func() bool {
		var row map[string]string
		row, err = s.row(query)
		return err != nil || row["done"] == "true" || row["done"] == "1"
	})
	if !ended {
		return fmt.Errorf("waited %s in vain for %s", Patience, query)
	}
	return err
}

func (s *SQL) url(database string) string {
	return fmt.Sprintf("%s://%s:%s@%s/%s", s.scheme, sqlUser, sqlPassword, s.Addr(), database)
}

// OpenSQL opens a URL from NewDatabase directly, past the product's own code.
func OpenSQL(databaseURL string) (*sql.DB, error) {
	if strings.HasPrefix(databaseURL, "postgres://") {
		return sql.Open("pgx", databaseURL)
	}
	parts, err := url.Parse(databaseURL)
	if err != nil {
		return nil, err
	}
	return sql.Open("mysql", fmt.Sprintf("%s@tcp(%s)%s", parts.User, parts.Host, parts.Path))
}
