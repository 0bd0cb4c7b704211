package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"
)

var mysqlDialect = Dialect{
	Name:       "mysql",
	NowMs:      "(SELECT CAST(UNIX_TIMESTAMP(NOW(3)) * 1000 AS SIGNED))",
	ForShare:   " LOCK IN SHARE MODE",
	ForUpdate:  " FOR UPDATE",
	SkipLocked: " FOR UPDATE SKIP LOCKED",
	ThenJoin:   " STRAIGHT_JOIN ",

	goose:          goose.DialectMySQL,
	indexHint:      " FORCE INDEX (%s)",
	insert:         "INSERT",
	onConflict:     func(string) string { return " ON DUPLICATE KEY UPDATE " },
	concat:         "CONCAT(%s, %s)",
	incoming:       "VALUES(%s)",
	statementRows:  500,
	snapshot:       sql.TxOptions{Isolation: sql.LevelRepeatableRead},
	lockMigrations: "SELECT GET_LOCK(CONCAT('hongbao.', CRC32(DATABASE())), 0)",
	home:           "SELECT CONCAT(@@hostname, ':', @@port, '/', DATABASE())",
	readOnly:       "(@@global.read_only NOT IN ('0', 'OFF') OR @@global.innodb_read_only)",
	maxIdleTime:    silenceAllowed * 2 / 5, // see mysqlSession
	listVariables:  mysqlVariables,
	judge:          judgeMySQL,
	classify: func(err error) errorKind {
		if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
			switch failure.Number {
			case 1062:
				return duplicateKey
			case 1205:
				return lockTimeout
			case 1213, 1020:
				return deadlock
			case 1290, 1792, 1836:
				return readOnly
			}
		}
		return otherError
	},
}

// mysqlSession is run on each connection. MySQL cannot time out a silent transaction, only a silent
// connection, so idle connections are closed from this side before that happens.
var mysqlSession = []string{
	"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
	fmt.Sprintf("SET autocommit = 1, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00', "+
		"innodb_lock_wait_timeout = %.0f, wait_timeout = %.0[2]f, net_read_timeout = %.0[2]f, net_write_timeout = %.0[2]f",
		lockWait.Seconds(), silenceAllowed.Seconds()),
}

func connectorForMySQL(address *url.URL) (driver.Connector, error) {
	config, err := mysqlOptions(address.RawQuery)
	if err != nil {
		return nil, fmt.Errorf("options of the database URL: %w", err)
	}
	config.Net, config.Addr, config.DBName = "tcp", address.Host, strings.TrimPrefix(address.Path, "/")
	if config.DBName == "" {
		return nil, errors.New("the database URL names no database: end it with /name")
	}
	config.User = address.User.Username()
	config.Passwd, _ = address.User.Password()
	config.TLS = nil                // derived again, now that the host is known
	config.InterpolateParams = true // one round trip instead of three
	config.RejectReadOnly = false   // it would hide the cause; Write reconnects instead
	config.Timeout = connectTimeout
	config.Logger = &mysql.NopLogger{} // errors are returned as well
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return mysqlConnector{connector}, nil
}

type mysqlConnector struct{ driver.Connector }

func (c mysqlConnector) Connect(ctx context.Context) (driver.Conn, error) {
	connection, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	for _, statement := range mysqlSession {
		if _, err := connection.(driver.ExecerContext).ExecContext(ctx, statement, nil); err != nil { // this driver's connections are
			return nil, errors.Join(err, connection.Close())
		}
	}
	return connection, nil
}
