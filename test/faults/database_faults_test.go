//go:build linux

package faults

import (
	"net/http"
	"strings"
	"time"

	"hongbao/internal/testenv"
)

var killDatabase = fault{"kill -9 of the database", 1, func(x turn) bool {
	wasUp := x.ledger.Ping() == nil
	x.database.Kill()
	down := x.ledger.Ping() != nil
	testenv.Require(x.t, x.database.Restart())
	return wasUp && down
}}

// committedWrites has a statement of each kind of transaction.
var committedWrites = []string{
	"INSERT INTO hb_journal", // an append, drawn twice as often
	"INSERT INTO hb_journal",
	"INSERT INTO hb_claim_runs", // a settlement
	"UPDATE hb_buckets",         // a write of wallets
	"INSERT INTO hb_requests",   // a transfer or a send
	"INSERT INTO hb_entries",    // a transfer or a refund
	"INSERT INTO hb_pools",      // a fence
}

var loseCommitReply = fault{"a reply lost after COMMIT", 4, func(x turn) bool {
	trap := x.anyNode().database.DropReply(committedWrites[x.IntN(len(committedWrites))], "COMMIT")
	select {
	case <-trap.Sprung():
		return true
	case <-time.After(proofWait):
		return false
	}
}}

var cutOffFromDatabase = fault{"a node cut off from the database", 1, func(x turn) bool {
	n := x.anyNode()
	heal := n.database.Partition()
	defer heal()
	status, _ := n.get("/readyz", proofWait)
	x.linger()
	return status == http.StatusServiceUnavailable
}}

var failOverDatabase = fault{"failover of the database", 3, func(x turn) bool {
	before := x.primaryPort()
	x.replicas.FailOver(x.t)
	return x.primaryPort() != before
}}

// The primary loses its replica first, as when its network fails. Its commits hang until the nodes give them up,
// and the clients ask again. Nothing that they hear meanwhile may rest on a commit that the replica lacks.
var failOverStalledDatabase = fault{"failover after the replica was cut off", 1, func(x turn) bool {
	const longerThanARequest = 10 * time.Second
	x.replicas.StartSpare(x.t)
	x.replicas.Lag(x.t)
	before := x.crowd.Totals().Unknown
	time.Sleep(longerThanARequest)
	stalled := x.crowd.Totals().Unknown > before
	return failOverDatabase.strike(x) && stalled
}}

// primaryPort tells which server is behind the database's address.
func (x turn) primaryPort() (port int) {
	query := "SELECT @@port"
	if strings.HasPrefix(x.replicas.URL(), "postgres") {
		query = "SELECT inet_server_port()"
	}
	testenv.Require(x.t, x.ledger.QueryRow(query).Scan(&port))
	return port
}
