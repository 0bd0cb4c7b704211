package sqldb

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"hongbao/internal/testenv"
)

// verdict is what a check of fitness should say. The zero value accepts.
type verdict struct {
	cure       string
	notDurable bool
}

func (want verdict) check(t *testing.T, setUp string, err error) {
	t.Helper()
	switch {
	case want.cure == "" && err != nil:
		t.Errorf("%s is refused: %v", setUp, err)
	case want.cure == "":
	case err == nil || !strings.Contains(err.Error(), want.cure):
		t.Errorf("%s: got %v, want a refusal that says %q", setUp, err, want.cure)
	case errors.Is(err, ErrNotDurable) != want.notDurable:
		t.Errorf("%s: whether --allow-lost-commits overrides %q should be %t", setUp, err, want.notDurable)
	}
}

func openURL(t *testing.T, url string) *DB {
	t.Helper()
	db, err := Open(t.Context(), url)
	testenv.Require(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func openOwnServer(t *testing.T, start func() (*testenv.SQL, error)) *DB {
	t.Helper()
	server, err := start()
	testenv.Require(t, err)
	t.Cleanup(server.Stop)
	url, err := server.NewDatabase()
	testenv.Require(t, err)
	return openURL(t, url)
}

func TestGaleraIsRefused(t *testing.T) {
	t.Parallel()
	db := openOwnServer(t, testenv.StartGalera)
	verdict{cure: "the database is a Galera cluster"}.check(t, "Galera", db.CheckFitness(t.Context()))
}

func TestSemiSynchronousReplicationThatCanLoseACommitIsRefused(t *testing.T) {
	t.Parallel()
	db := openOwnServer(t, func() (*testenv.SQL, error) {
		return testenv.StartMariaDBWith("--log-bin=binlog", "--sync-binlog=1")
	})
	verdict{}.check(t, "asynchronous replication", db.CheckFitness(t.Context()))

	for _, step := range []struct{ setting, cure string }{
		{"enabled = ON", "set rpl_semi_sync_master_wait_point=AFTER_SYNC and rpl_semi_sync_master_timeout=4294967295,"},
		{"wait_point = AFTER_SYNC", "set rpl_semi_sync_master_timeout=4294967295,"},
		{"timeout = 3599999", "set rpl_semi_sync_master_timeout=4294967295,"},
		{"timeout = 3600000", ""},
		{"timeout = 18446744073709551615", ""},
		{"wait_no_slave = OFF", "set rpl_semi_sync_master_wait_no_slave=ON,"},
		{"wait_no_slave = ON", ""},
		{"wait_point = AFTER_COMMIT", "set rpl_semi_sync_master_wait_point=AFTER_SYNC,"},
		{"enabled = OFF", ""},
	} {
		testenv.Require(t, db.Read(t.Context()).Exec("SET GLOBAL rpl_semi_sync_master_"+step.setting))
		verdict{cure: step.cure, notDurable: true}.check(t, step.setting, db.CheckFitness(t.Context()))
	}
}

// Debian has none of these servers, so their variables are as their manuals give them.
func TestOtherServersAreJudgedByTheirVariables(t *testing.T) {
	t.Parallel()
	const group = "aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa"
	for setUp, c := range map[string]struct {
		variables
		verdict
	}{
		"MySQL":                   {},
		"TiDB":                    {variables{"version": "8.0.11-tidb-v7.5.0"}, verdict{cure: "TiDB"}},
		"an older TiDB":           {variables{"version": "5.7.25-tidb-v6.5.0"}, verdict{cure: "TiDB"}},
		"TiDB under another name": {variables{"tidb_txn_mode": "pessimistic"}, verdict{cure: "TiDB"}},
		"Galera that also flushes lazily": {
			variables{"wsrep_on": "on", "wsrep_provider": "libgalera_smm.so", "innodb_flush_log_at_trx_commit": "0"},
			verdict{cure: "Galera"},
		},
		"a Galera build on its own": {variables{"wsrep_on": "on", "wsrep_provider": "none"}, verdict{}},
		"the group plugin without a group": {
			variables{"group_replication_single_primary_mode": "off", "group_replication_consistency": "eventual"},
			verdict{},
		},
		"a group with several primaries": {
			variables{"group_replication_group_name": group, "group_replication_single_primary_mode": "off"},
			verdict{cure: "group_replication_single_primary_mode=ON"},
		},
		"a group whose new primary serves at once": {
			variables{
				"group_replication_group_name": group, "group_replication_single_primary_mode": "on",
				"group_replication_consistency": "eventual",
			},
			verdict{cure: "group_replication_consistency=BEFORE_ON_PRIMARY_FAILOVER", notDurable: true},
		},
		"a group whose new primary catches up first": {
			variables{
				"group_replication_group_name": group, "group_replication_single_primary_mode": "on",
				"group_replication_consistency": "before_on_primary_failover",
			},
			verdict{},
		},
		"a semi-synchronous source that falls back": {
			variables{
				"rpl_semi_sync_source_enabled": "on", "rpl_semi_sync_source_wait_point": "after_sync",
				"rpl_semi_sync_source_timeout": "10000", "rpl_semi_sync_source_wait_no_replica": "off",
			},
			verdict{"rpl_semi_sync_source_timeout=4294967295 and rpl_semi_sync_source_wait_no_replica=ON", true},
		},
		"a semi-synchronous source that waits": {
			variables{
				"rpl_semi_sync_source_enabled": "on", "rpl_semi_sync_source_wait_point": "after_sync",
				"rpl_semi_sync_source_timeout": "4294967295", "rpl_semi_sync_source_wait_no_replica": "on",
			},
			verdict{},
		},
	} {
		v := variables{"version": "8.4.0", "max_allowed_packet": "67108864", "innodb_flush_log_at_trx_commit": "1"}
		maps.Copy(v, c.variables)
		c.check(t, setUp, judgeMySQL(v))
	}
}
