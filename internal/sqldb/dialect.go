package sqldb

import (
	"database/sql"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
)

// Dialect is all that differs between the databases, apart from their schemas.
type Dialect struct {
	// Name is "sqlite", "mysql" or "postgres".
	Name string
	// NowMs is an expression for the database's clock, in Unix milliseconds.
	NowMs string
	// ForShare, ForUpdate and SkipLocked end a SELECT that locks its rows. They are empty where a
	// write transaction has the whole database to itself, or where advisory locks do the job.
	ForShare, ForUpdate, SkipLocked string
	// ThenJoin joins a table without letting the planner start from it.
	ThenJoin string

	goose          goose.Dialect
	insert         string
	indexHint      string // format
	onConflict     func(key string) string
	incoming       string // format of a column of the row that an upsert brings
	concat         string // format
	numbered       bool   // parameters are $1, $2 instead of ?
	advisoryLocks  bool
	embedded       bool
	statementRows  int
	snapshot       sql.TxOptions
	classify       func(error) errorKind
	listVariables  string // selects names and values for judge
	judge          func(variables) error
	readOnly       string        // an expression: whether the server takes no writes
	maxIdleTime    time.Duration // of a connection; 0 is for ever
	home           string        // selects the text for Home
	lockMigrations string        // selects 1 if it got the lock, which lasts as long as the connection
}

// Embedded reports whether the database is a file that has one writer at a time.
func (d *Dialect) Embedded() bool { return d.embedded }

// Using follows a table's name, and holds the planner to an index. Tables here grow from nothing to
// millions of rows in seconds, and MySQL's statistics lag behind.
func (d *Dialect) Using(index string) string {
	if d.indexHint == "" {
		return ""
	}
	return fmt.Sprintf(d.indexHint, index)
}

// Upsert ends an INSERT so that a row with the same key gets the assignments instead.
// In them, new(column) is the incoming value, and table.column the stored one.
func (d *Dialect) Upsert(key, assignments string) string {
	parts := strings.Split(assignments, "new(")
	for i := 1; i < len(parts); i++ {
		column, rest, _ := strings.Cut(parts[i], ")")
		parts[i] = fmt.Sprintf(d.incoming, column) + rest
	}
	return d.onConflict(key) + strings.Join(parts, "")
}

// Overwrite is Upsert for columns that simply take the incoming values.
func (d *Dialect) Overwrite(key, columns string) string {
	assignments := strings.Split(columns, ",")
	for i, column := range assignments {
		column = strings.TrimSpace(column)
		assignments[i] = column + " = new(" + column + ")"
	}
	return d.Upsert(key, strings.Join(assignments, ", "))
}

// Concat is an expression for two blobs, one after the other.
func (d *Dialect) Concat(first, second string) string { return fmt.Sprintf(d.concat, first, second) }

// InPairs is a condition that an integer column and another match one of n pairs of parameters, by an index on both.
func (d *Dialect) InPairs(first, second string, n int) string {
	pairs := "(?,?)" + strings.Repeat(",(?,?)", n-1)
	if d.embedded { // it would scan the table for a bare list
		pairs = "SELECT column1, column2 FROM (VALUES " + pairs + ")"
	}
	return "(" + first + ", " + second + ") IN (" + pairs + ")"
}

func onConflictDoUpdate(key string) string { return " ON CONFLICT (" + key + ") DO UPDATE SET " }

// rebind turns ? into the dialect's parameters. No query has a ? that means anything else.
func (d *Dialect) rebind(query string) string {
	if !d.numbered {
		return query
	}
	bound, n := make([]byte, 0, 2*len(query)), int64(0)
	for i := range len(query) {
		if query[i] == '?' {
			n++
			bound = strconv.AppendInt(append(bound, '$'), n, 10)
		} else {
			bound = append(bound, query[i])
		}
	}
	return string(bound)
}

// MaxList bounds a list for IN. MariaDB turns one of 1,000 into a join.
const MaxList = 900

// Numbers writes a non-empty list for IN. Integers need no parameters.
func Numbers[T ~int | ~int64](numbers []T) string {
	list := append(make([]byte, 0, 1+20*len(numbers)), '(')
	for _, n := range numbers {
		list = append(strconv.AppendInt(list, int64(n), 10), ',')
	}
	list[len(list)-1] = ')'
	return string(list)
}

// Parameters writes a list of n parameters, n being at least 1.
func Parameters(n int) string { return "(?" + strings.Repeat(",?", n-1) + ")" }

// Arguments converts values for a list of Parameters.
func Arguments[T any](values []T) []any {
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = value
	}
	return args
}
