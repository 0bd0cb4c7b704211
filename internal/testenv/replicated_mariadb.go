package testenv

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
)

// mariaDBReplicator ships the binary log to a replica, by global transaction id.
type mariaDBReplicator struct{}

var lastServerID atomic.Int64

// startPrimary starts a server that is fit for either role.
func (mariaDBReplicator) startPrimary() (*SQL, error) {
	return StartMariaDBWith(fmt.Sprint("--server-id=", lastServerID.Add(1)),
		"--log-bin=binlog", "--relay-log=relay", "--binlog-format=ROW", "--sync-binlog=1", "--log-slave-updates",
		"--rpl-semi-sync-master-wait-point=AFTER_SYNC", "--rpl-semi-sync-master-timeout=4294967295",
		"--rpl-semi-sync-master-wait-no-slave=ON", "--rpl-semi-sync-slave-enabled=ON",
		"--innodb-log-file-size=96M") // as installed, which saves making a new one
}

func (m mariaDBReplicator) startReplica(source *SQL) (*SQL, error) {
	replica, err := m.startPrimary()
	if err != nil {
		return nil, err
	}
	if err := m.follow(source, replica); err != nil {
		replica.Stop()
		return nil, err
	}
	return replica, nil
}

// follow loads a dump of source into replica, and replicates from the position that the dump names.
func (mariaDBReplicator) follow(source, replica *SQL) error {
	dump := source.command(findCompanion(source.program, "mariadb-dump"), slices.Concat(clientOptions(source),
		[]string{"--all-databases", "--ignore-database=mysql", "--single-transaction", "--master-data", "--gtid"})...)
	var complaints strings.Builder
	dump.Stderr = &complaints
	statements, err := dump.Output()
	if err != nil {
		return fmt.Errorf("mariadb-dump: %w\n%s", err, &complaints)
	}
	load := replica.command(findCompanion(replica.program, "mariadb"),
		append(clientOptions(replica), "--init-command=SET sql_log_bin = 0")...)
	load.Stdin = bytes.NewReader(statements)
	if output, err := load.CombinedOutput(); err != nil {
		return fmt.Errorf("load the dump: %w\n%s", err, output)
	}
	change := fmt.Sprintf("CHANGE MASTER TO master_host = '127.0.0.1', master_port = %s, master_user = '%s', "+
		"master_password = '%s', master_use_gtid = slave_pos", source.port, sqlUser, sqlPassword)
	return replica.do("SET GLOBAL read_only = ON", change, "START SLAVE")
}

func clientOptions(s *SQL) []string {
	return []string{
		"--no-defaults", "--host=127.0.0.1", "--port=" + s.port, "--user=" + sqlUser, "--password=" + sqlPassword,
	}
}

func (m mariaDBReplicator) awaitCopy(primary, replica *SQL) error {
	row, err := primary.row("SELECT @@gtid_binlog_pos AS position")
	if err != nil {
		return err
	}
	return m.awaitApplied(replica, row["position"])
}

func (mariaDBReplicator) awaitApplied(replica *SQL, position string) error {
	return replica.await(fmt.Sprintf("SELECT MASTER_GTID_WAIT('%s', 1) = 0 AS done", position))
}

func (mariaDBReplicator) stopReceiving(replica *SQL) error { return replica.do("STOP SLAVE IO_THREAD") }

func (mariaDBReplicator) resumeReceiving(_, replica *SQL) error {
	return replica.do("START SLAVE IO_THREAD")
}

func (m mariaDBReplicator) promote(replica *SQL) error {
	if err := m.stopReceiving(replica); err != nil {
		return err
	}
	// A replica acknowledges a commit once it is in the relay log, which RESET SLAVE deletes.
	status, err := replica.row("SHOW SLAVE STATUS")
	if err != nil {
		return err
	}
	if err := m.awaitApplied(replica, status["Gtid_IO_Pos"]); err != nil {
		return err
	}
	return replica.do("STOP SLAVE", "RESET SLAVE ALL", "SET GLOBAL read_only = OFF")
}

func (mariaDBReplicator) waitForReplicas(primary *SQL) error {
	return primary.do("SET GLOBAL rpl_semi_sync_master_enabled = ON")
}
