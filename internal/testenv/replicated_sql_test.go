package testenv_test

import (
	"testing"

	"hongbao/internal/testenv"
)

func TestFailoverLosesWhatALaggingReplicaLacksAndNoMore(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB, testenv.Replication) *testenv.ReplicatedSQL{
		"mariadb": testenv.NewReplicatedMariaDB, "postgres": testenv.NewReplicatedPostgres,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			servers := start(t, testenv.Asynchronous)
			db, err := testenv.OpenSQL(servers.URL())
			testenv.Require(t, err)
			defer db.Close()
			db.SetMaxIdleConns(0)
			run := func(statement string) {
				_, err := db.Exec(statement)
				testenv.Require(t, err)
			}
			run("CREATE TABLE numbers (n INT PRIMARY KEY)")
			servers.Lag(t)
			run("INSERT INTO numbers VALUES (1)")
			servers.SwitchOver(t)
			run("INSERT INTO numbers VALUES (20)")
			servers.CatchUp(t)
			servers.Lag(t)
			run("INSERT INTO numbers VALUES (300)")
			servers.FailOver(t)

			var sum int
			testenv.Require(t, db.QueryRow("SELECT SUM(n) FROM numbers").Scan(&sum))
			if sum != 21 {
				t.Errorf("the rows add up to %d, want 21", sum)
			}
		})
	}
}
