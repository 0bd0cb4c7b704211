package testenv_test

import (
	"errors"
	"net"
	"testing"

	"github.com/redis/go-redis/v9"

	"hongbao/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestRedisComesBackWithOnlyWhatWasSaved(t *testing.T) {
	t.Parallel()
	server := testenv.NewRedis(t)
	client := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer client.Close()
	testenv.Require(t, client.Set(t.Context(), "key", "saved", 0).Err())
	testenv.Require(t, client.Save(t.Context()).Err())
	testenv.Require(t, client.Set(t.Context(), "key", "lost", 0).Err())

	testenv.Require(t, server.Restart())

	if got, err := client.Get(t.Context(), "key").Result(); got != "saved" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestSQLKeepsACommitThroughKill(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func() (*testenv.SQL, error){
		"mariadb": testenv.StartMariaDB, "postgres": testenv.StartPostgres,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, err := start()
			testenv.Require(t, err)
			defer server.Stop()
			url, err := server.NewDatabase()
			testenv.Require(t, err)
			db, err := testenv.OpenSQL(url)
			testenv.Require(t, err)
			defer db.Close()
			db.SetMaxIdleConns(0)
			_, err = db.ExecContext(t.Context(), "CREATE TABLE kept AS SELECT 8 AS luck")
			testenv.Require(t, err)

			server.Kill()
			testenv.Require(t, server.Restart())

			var luck int
			if err := db.QueryRowContext(t.Context(), "SELECT luck FROM kept").Scan(&luck); luck != 8 {
				t.Errorf("got %d, %v", luck, err)
			}
		})
	}
}

func TestStopFreesThePort(t *testing.T) {
	t.Parallel()
	server := testenv.NewRedis(t)
	server.Stop()
	listener, err := net.Listen("tcp", server.Addr())
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
}

func TestWrongProgramInAVariableIsNoReasonToSkip(t *testing.T) {
	t.Setenv("HONGBAO_TEST_REDIS", t.TempDir()+"/missing")
	if _, err := testenv.StartRedis(); err == nil || errors.Is(err, testenv.ErrNotInstalled) {
		t.Errorf("got %v", err)
	}
}
