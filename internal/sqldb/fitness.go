package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ErrNotDurable means that the server may lose commits when its machine fails, or when a replica takes over.
var ErrNotDurable = errors.New("the database may lose commits, and with them answered wins")

// variables is a server's settings by name, in lower case.
type variables map[string]string

func (v variables) on(name string) bool { return v[name] == "on" || v[name] == "1" }

// CheckFitness refuses a server that lacks what the design needs, and names the cure.
// It reports ErrNotDurable only if nothing else is wrong.
func (db *DB) CheckFitness(ctx context.Context) error {
	if db.embedded {
		return nil
	}
	v := variables{}
	err := db.Read(ctx).Each(db.listVariables, nil, func(rows *sql.Rows) error {
		var name, value string
		err := rows.Scan(&name, &value)
		v[strings.ToLower(name)] = strings.ToLower(value)
		return err
	})
	if err != nil {
		return fmt.Errorf("read the database's settings: %w", err)
	}
	return db.judge(v)
}

const mysqlVariables = "SHOW VARIABLES WHERE Variable_name IN ('version', 'read_only', 'max_allowed_packet', " +
	"'log_bin', 'binlog_format', 'sync_binlog', 'innodb_flush_log_at_trx_commit', " + replicationVariables + ")"

func judgeMySQL(v variables) error {
	return cmp.Or(judgeLocks(v), judgeMySQLServer(v), judgeSemiSync(v), judgeGroupFailover(v))
}

func judgeMySQLServer(v variables) error {
	var major, minor int
	_, _ = fmt.Sscanf(v["version"], "%d.%d", &major, &minor) // an unreadable one counts as too old
	packet, _ := strconv.Atoi(v["max_allowed_packet"])
	switch flush := v["innodb_flush_log_at_trx_commit"]; {
	case major < 8 || strings.Contains(v["version"], "mariadb") && major*100+minor < 1006:
		return fmt.Errorf("the database is version %s, which has no SKIP LOCKED: use MariaDB 10.6, MySQL 8 or later", v["version"])
	case v.on("read_only"):
		return errors.New("the database is read_only: point --database-url at the primary")
	case packet < 16<<20:
		return fmt.Errorf("the database has max_allowed_packet=%d: set it to 16M or more", packet)
	case v.on("log_bin") && v["binlog_format"] == "statement":
		return errors.New("the database has binlog_format=STATEMENT, which forbids READ COMMITTED: set it to ROW")
	case flush != "1" && flush != "3":
		return fmt.Errorf("%w: set innodb_flush_log_at_trx_commit=1", ErrNotDurable)
	case v.on("log_bin") && v["sync_binlog"] != "1":
		return fmt.Errorf("%w: with the binary log on, set sync_binlog=1", ErrNotDurable)
	default:
		return nil
	}
}

const postgresVariables = "SELECT name, setting FROM pg_settings WHERE name IN ('transaction_read_only', 'server_encoding', 'fsync')"

func judgePostgres(v variables) error {
	switch encoding := v["server_encoding"]; {
	case v.on("transaction_read_only"):
		return errors.New("the database is read-only: point --database-url at the primary")
	case encoding != "utf8" && encoding != "sql_ascii":
		return fmt.Errorf("the database's encoding is %s, which cannot hold every user id: create it with ENCODING 'UTF8'", encoding)
	case !v.on("fsync"):
		return fmt.Errorf("%w: set fsync=on", ErrNotDurable)
	default:
		return nil
	}
}

// Now reads the database's clock.
func (db *DB) Now(ctx context.Context) (time.Time, error) {
	var nowMs int64
	err := db.Read(ctx).Scan("SELECT "+db.NowMs, nil, &nowMs)
	return time.UnixMilli(nowMs), err
}
