//go:build linux

package faults

import (
	"net/http"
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

// The tables stand for an append, a settlement, a transfer or send, those or a refund, and a fence.
var committedTables = []string{"hb_journal", "hb_journal", "hb_claims", "hb_requests", "hb_entries", "hb_pools"}

var loseCommitReply = fault{"a reply lost after COMMIT", 4, func(x turn) bool {
	trap := x.anyNode().database.DropReply("INSERT INTO "+committedTables[x.IntN(len(committedTables))], "COMMIT")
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
