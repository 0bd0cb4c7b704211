package main

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	_ "github.com/go-sql-driver/mysql" // MariaDB's driver
	"github.com/redis/go-redis/v9"
)

// The listener gets every ordinary advantage: large sorted batches, one commit for each, and no second index.
const (
	winsPerBatch = 20_000
	gatherTime   = 250 * time.Millisecond
)

var tables = []string{
	`CREATE TABLE claims (user_id VARBINARY(64), packet_id VARBINARY(26), amount BIGINT NOT NULL,
		PRIMARY KEY (user_id, packet_id))`,
	`CREATE TABLE wallets (user_id VARBINARY(64) PRIMARY KEY, balance BIGINT NOT NULL)`,
}

// payer is the listener: it moves the queue of wins into MariaDB's claims and wallets.
type payer struct {
	redis *redis.Client
	db    *sql.DB
}

type claim struct {
	user, packet string
	amount       int64
}

func startListener(ctx context.Context, queue *redis.Client, databaseURL string) error {
	u, err := url.Parse(databaseURL)
	if err != nil {
		return err
	}
	db, err := sql.Open("mysql", fmt.Sprintf("%s@tcp(%s)%s?interpolateParams=true", u.User, u.Host, u.Path))
	if err != nil {
		return err
	}
	for _, table := range tables {
		if _, err := db.ExecContext(ctx, table); err != nil {
			return err
		}
	}
	go func() { log.Fatal(payer{queue, db}.run(ctx)) }()
	return nil
}

// run takes wins off the queue only once they are committed, so the queue's length is what is unwritten.
func (p payer) run(ctx context.Context) error {
	for {
		wins, err := p.redis.LRange(ctx, winsKey, -winsPerBatch, -1).Result()
		if err != nil {
			return err
		}
		if len(wins) > 0 {
			if err := p.pay(ctx, parseWins(wins)); err != nil {
				return err
			}
			if err := p.redis.LTrim(ctx, winsKey, 0, int64(-len(wins)-1)).Err(); err != nil {
				return err
			}
		}
		if len(wins) < winsPerBatch {
			time.Sleep(gatherTime)
		}
	}
}

// parseWins reads "<packet>:<shares left>:<amount>:<user>", and sorts by user.
func parseWins(wins []string) []claim {
	claims := make([]claim, len(wins))
	for i, win := range wins {
		fields := strings.SplitN(win, ":", 4)
		amount, _ := strconv.ParseInt(fields[2], 10, 64)
		claims[i] = claim{user: fields[3], packet: fields[0], amount: amount}
	}
	slices.SortFunc(claims, func(a, b claim) int { return strings.Compare(a.user, b.user) })
	return claims
}

func (p payer) pay(ctx context.Context, claims []claim) error {
	var claimValues, walletValues []any
	for _, c := range claims {
		claimValues = append(claimValues, c.user, c.packet, c.amount)
		walletValues = append(walletValues, c.user, c.amount)
	}
	forEachClaim := func(statement, row string) string {
		return fmt.Sprintf(statement, row+strings.Repeat(","+row, len(claims)-1))
	}
	tx, err := p.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	insert := forEachClaim("INSERT INTO claims VALUES %s", "(?,?,?)")
	if _, err := tx.ExecContext(ctx, insert, claimValues...); err != nil {
		return err
	}
	credit := forEachClaim("INSERT INTO wallets VALUES %s ON DUPLICATE KEY UPDATE balance = balance + VALUES(balance)",
		"(?,?)")
	if _, err := tx.ExecContext(ctx, credit, walletValues...); err != nil {
		return err
	}
	return tx.Commit()
}
