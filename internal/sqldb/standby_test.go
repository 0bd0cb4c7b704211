package sqldb

import (
	"context"
	"testing"
	"time"

	"hongbao/internal/testenv"
)

func TestCommitThatTimesOutStaysUnseenUntilTheStandbyHasIt(t *testing.T) {
	t.Parallel()
	servers := testenv.NewReplicatedPostgres(t, testenv.Synchronous)
	db := openURL(t, servers.URL())
	selects := func(query string) func() bool {
		return func() (yes bool) {
			testenv.Require(t, db.Read(t.Context()).Scan(query, nil, &yes))
			return yes
		}
	}
	seen := selects("SELECT COUNT(*) > 0 FROM numbers")
	testenv.Require(t, db.Read(t.Context()).Exec("CREATE TABLE numbers (n INT)"))
	servers.Lag(t)

	ctx, giveUp := context.WithCancel(t.Context())
	outcome := make(chan error, 1)
	go func() {
		outcome <- db.Write(ctx, func(tx Session) error { return tx.Exec("INSERT INTO numbers VALUES (1)") })
	}()
	testenv.Eventually(t, "the commit waits for the standby",
		selects("SELECT COUNT(*) > 0 FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND query = 'commit'"))
	giveUp()

	if err := <-outcome; err == nil {
		t.Error("the commit was confirmed without the standby")
	}
	if testenv.Within(time.Second, seen) {
		t.Error("others see a commit that the standby lacks")
	}
	servers.CatchUp(t)
	testenv.Eventually(t, "the commit is seen", seen)
}

func TestCommitsWaitForTheStandbyWhateverTheDefault(t *testing.T) {
	t.Parallel()
	server, err := testenv.StartPostgres()
	testenv.Require(t, err)
	t.Cleanup(server.Stop)
	url, err := server.NewDatabase()
	testenv.Require(t, err)
	for given, want := range map[string]string{
		"off": "on", "local": "on", "remote_write": "on", "on": "on", "remote_apply": "remote_apply",
	} {
		var got string
		db := openURL(t, url+"?synchronous_commit="+given)
		testenv.Require(t, db.Read(t.Context()).Scan("SHOW synchronous_commit", nil, &got))
		if got != want {
			t.Errorf("with a default of %s, synchronous_commit is %s, want %s", given, got, want)
		}
	}
}
