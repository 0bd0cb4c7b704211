package sqldb

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"log/slog"
	"net"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"

	"hongbao/internal/breaker"
)

// Guard puts a circuit breaker in front of a database server. Call it before any concurrent use.
func (db *DB) Guard(name string, log *slog.Logger) {
	if !db.embedded {
		db.Breaker = breaker.New(name, log, isOutage)
	}
}

// isOutage tells a server that does not answer from one that refuses a statement.
func isOutage(err error) bool {
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, driver.ErrBadConn) ||
		errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, io.ErrUnexpectedEOF)
}
