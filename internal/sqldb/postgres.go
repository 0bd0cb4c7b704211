package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

var postgresDialect = Dialect{
	Name:       "postgres",
	NowMs:      "(extract(epoch FROM clock_timestamp()) * 1000)::bigint",
	ForUpdate:  " FOR UPDATE",
	SkipLocked: " FOR UPDATE SKIP LOCKED",
	ThenJoin:   " JOIN ",

	goose:          goose.DialectPostgres,
	insert:         "INSERT",
	onConflict:     onConflictDoUpdate,
	concat:         "%s || %s",
	incoming:       "excluded.%s",
	numbered:       true,
	advisoryLocks:  true,
	statementRows:  1000,
	snapshot:       sql.TxOptions{Isolation: sql.LevelRepeatableRead},
	lockMigrations: "SELECT pg_try_advisory_lock(x'686f6e67'::int, 1)::int",
	home:           "SELECT concat(host(inet_server_addr()), ':', inet_server_port(), '/', current_database())",
	readOnly:       "current_setting('transaction_read_only') = 'on'",
	listVariables:  postgresVariables,
	judge:          judgePostgres,
	classify: func(err error) errorKind {
		if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
			switch failure.Code {
			case "23505":
				return duplicateKey
			case "55P03":
				return lockTimeout
			case "40P01", "40001":
				return deadlock
			case "25006":
				return readOnly
			}
		}
		return otherError
	},
}

var postgresSession = fmt.Sprintf("SET default_transaction_isolation = 'read committed'; "+
	// Every query has an index to go by, while statistics lag behind a burst.
	// A bitmap scan loses the index's order, so a page would read and sort all the rows after it.
	// A hash or merge join would read all of the second table for each page of the first.
	"SET jit = off; SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; "+
	"SET lock_timeout = %d; SET idle_in_transaction_session_timeout = %[2]d; SET tcp_user_timeout = %[2]d; "+
	// An answered win must be on disk, and on a synchronous standby's, whatever the default. A stronger one stays.
	"SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') <> 'remote_apply'",
	lockWait.Milliseconds(), silenceAllowed.Milliseconds())

func connectorForPostgres(address *url.URL) (driver.Connector, error) {
	// String escapes an @ in the password, where pgx would begin the host. Its errors hide the password.
	config, err := pgx.ParseConfig(address.String())
	if err != nil {
		return nil, err
	}
	if strings.Contains(address.Host, ",") && config.ValidateConnect == nil { // of several hosts, take the primary
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	config.ConnectTimeout = connectTimeout
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // statements vary with the batch, so a cache would only churn
	setSession := stdlib.OptionAfterConnect(func(ctx context.Context, connection *pgx.Conn) error {
		return connection.PgConn().Exec(ctx, postgresSession).Close()
	})
	return stdlib.GetConnector(*config, stdlib.OptionBeforeConnect(neverCancel), setSession), nil
}
