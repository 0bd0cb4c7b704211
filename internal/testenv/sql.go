package testenv

import (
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

// SQL is a database server that syncs every commit to disk.
type SQL struct {
	*server
	scheme    string // also the name of the database that always exists
	password  string
	databases atomic.Int64
}

// startSQL starts program once prepare has created its data and set its arguments.
func startSQL(scheme, program string, prepare func(*SQL) error) (*SQL, error) {
	base, err := newServer(program)
	if err != nil {
		return nil, err
	}
	s := &SQL{server: base, scheme: scheme, password: rand.Text()}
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

func (s *SQL) url(database string) string {
	return fmt.Sprintf("%s://%s:%s@%s/%s", s.scheme, sqlUser, s.password, s.Addr(), database)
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
