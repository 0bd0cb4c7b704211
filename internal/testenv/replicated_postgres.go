package testenv

import "fmt"

// postgresReplicator streams the write-ahead log to a standby.
type postgresReplicator struct{}

func (postgresReplicator) startPrimary() (*SQL, error) {
	primary, err := StartPostgres()
	if err != nil {
		return nil, err
	}
	// Standbys inherit these. They let one come back after a lag, and at once.
	err = primary.do("ALTER SYSTEM SET wal_keep_size = '1GB'", "ALTER SYSTEM SET wal_retrieve_retry_interval = '50ms'",
		"SELECT pg_reload_conf()")
	if err != nil {
		primary.Stop()
		return nil, err
	}
	return primary, nil
}

func (postgresReplicator) startReplica(source *SQL) (*SQL, error) {
	return startSQL(source.scheme, source.program, func(s *SQL) error {
		if err := configurePostgres(s); err != nil {
			return err
		}
		s.readyLine = "ready to accept read-only connections"
		return s.run(findCompanion(s.program, "pg_basebackup"), "--dbname="+source.url(source.scheme),
			"--pgdata="+s.path("data"), "--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest")
	})
}

func (postgresReplicator) awaitCopy(primary, replica *SQL) error {
	// A commit is flushed before it is answered.
	row, err := primary.row("SELECT pg_current_wal_flush_lsn() AS position")
	if err != nil {
		return err
	}
	if err := primary.await("SELECT true AS done FROM pg_stat_replication WHERE state = 'streaming'"); err != nil {
		return err
	}
	return replica.await(fmt.Sprintf("SELECT pg_last_wal_receive_lsn() >= '%s' AS done", row["position"]))
}

func (postgresReplicator) stopReceiving(replica *SQL) error {
	if err := replica.do("ALTER SYSTEM SET primary_conninfo = ''", "SELECT pg_reload_conf()"); err != nil {
		return err
	}
	return replica.await("SELECT COUNT(*) = 0 AS done FROM pg_stat_wal_receiver")
}

func (postgresReplicator) resumeReceiving(primary, replica *SQL) error {
	follow := fmt.Sprintf("ALTER SYSTEM SET primary_conninfo = '%s'", primary.url(primary.scheme))
	return replica.do(follow, "SELECT pg_reload_conf()")
}

func (postgresReplicator) promote(replica *SQL) error {
	if err := replica.do("SELECT pg_promote(wait => false)"); err != nil {
		return err
	}
	return replica.await("SELECT NOT pg_is_in_recovery() AS done")
}

func (postgresReplicator) waitForReplicas(primary *SQL) error {
	if err := primary.do("ALTER SYSTEM SET synchronous_standby_names = '*'", "SELECT pg_reload_conf()"); err != nil {
		return err
	}
	return primary.await("SELECT current_setting('synchronous_standby_names') = '*' AS done")
}
