package sqldb

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// replicationVariables tell how a MySQL replicates. A server lists only those that it has.
const replicationVariables = "'tidb_txn_mode', 'wsrep_on', 'wsrep_provider', " +
	"'group_replication_group_name', 'group_replication_single_primary_mode', 'group_replication_consistency', " +
	"'rpl_semi_sync_master_enabled', 'rpl_semi_sync_master_wait_point', " +
	"'rpl_semi_sync_master_timeout', 'rpl_semi_sync_master_wait_no_slave', " +
	"'rpl_semi_sync_source_enabled', 'rpl_semi_sync_source_wait_point', " +
	"'rpl_semi_sync_source_timeout', 'rpl_semi_sync_source_wait_no_replica'"

// judgeLocks refuses a server on which a share lock does not stop every writer.
// A packet could be refunded there while a win of it is being committed.
func judgeLocks(v variables) error {
	const harm = "so money that was won could be refunded as well"
	_, tidb := v["tidb_txn_mode"] // its version can be set to anything
	switch {
	case tidb || strings.Contains(v["version"], "tidb"):
		return errors.New("the database is TiDB, which has no share locks, " + harm +
			": use MySQL, MariaDB or PostgreSQL")
	case v.on("wsrep_on") && v["wsrep_provider"] != "none":
		return errors.New("the database is a Galera cluster, whose locks hold on one server only, " + harm +
			": use one primary with wsrep_on=OFF, and a semi-synchronous replica")
	case v.inGroup() && !v.on("group_replication_single_primary_mode"):
		return errors.New("the database is in a group with several primaries, whose locks hold on one server only, " +
			harm + ": set group_replication_single_primary_mode=ON")
	default:
		return nil
	}
}

func (v variables) inGroup() bool { return v["group_replication_group_name"] != "" }

func judgeGroupFailover(v variables) error {
	if v.inGroup() && v["group_replication_consistency"] == "eventual" {
		return fmt.Errorf("%w: a new primary would serve before it has applied them, "+
			"so set group_replication_consistency=BEFORE_ON_PRIMARY_FAILOVER", ErrNotDurable)
	}
	return nil
}

// shortestReplicaWait is far longer than a failover takes, so a primary that is cut off is replaced
// before it gives up on its replica.
const shortestReplicaWait = time.Hour

// judgeSemiSync refuses replication that looks lossless and is not. Asynchronous replication makes no such claim.
func judgeSemiSync(v variables) error {
	prefix, waitAlone := "rpl_semi_sync_master_", "wait_no_slave"
	if v.on("rpl_semi_sync_source_enabled") { // MySQL's names since 8.0.26
		prefix, waitAlone = "rpl_semi_sync_source_", "wait_no_replica"
	}
	if !v.on(prefix + "enabled") {
		return nil
	}
	var cures []string
	if v[prefix+"wait_point"] != "after_sync" { // others would see a commit before the replica has it
		cures = append(cures, prefix+"wait_point=AFTER_SYNC")
	}
	timeoutMs, _ := strconv.ParseUint(v[prefix+"timeout"], 10, 64) // an unreadable one counts as too short
	if timeoutMs < uint64(shortestReplicaWait.Milliseconds()) {
		cures = append(cures, prefix+"timeout=4294967295")
	}
	if !v.on(prefix + waitAlone) {
		cures = append(cures, prefix+waitAlone+"=ON")
	}
	if len(cures) == 0 {
		return nil
	}
	return fmt.Errorf("%w: its semi-synchronous replication does not always wait for the replica, "+
		"so set %s, or replicate asynchronously with %senabled=OFF", ErrNotDurable, strings.Join(cures, " and "), prefix)
}
