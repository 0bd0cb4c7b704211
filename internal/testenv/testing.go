package testenv

import (
	"errors"
	"os"
	"sync"
	"testing"
)

var (
	sharedRedis    = share(func() (*Redis, error) { return StartRedis() })
	sharedMariaDB  = share(StartMariaDB)
	sharedPostgres = share(StartPostgres)

	exitMu    sync.Mutex
	exitTasks []func()
)

// Main runs a package's tests, stops the servers that they shared, and exits. Call it from TestMain.
func Main(m *testing.M) {
	code := m.Run()
	exitMu.Lock()
	for _, task := range exitTasks {
		task()
	}
	os.Exit(code)
}

// AtExit has Main run task after the last test.
func AtExit(task func()) {
	exitMu.Lock()
	defer exitMu.Unlock()
	exitTasks = append(exitTasks, task)
}

// share starts a server on first use, and keeps it until the tests end.
func share[S interface{ Stop() }](start func() (S, error)) func() (S, error) {
	return sync.OnceValues(func() (S, error) {
		s, err := start()
		if err == nil {
			AtExit(s.Stop)
		}
		return s, err
	})
}

// RedisURL returns the Redis that this process's tests share. Use NewRedis to flush or restart one.
func RedisURL(t testing.TB) string {
	t.Helper()
	redis, err := sharedRedis()
	Require(t, err)
	return redis.URL()
}

// NewRedis starts a Redis for this test alone.
func NewRedis(t testing.TB, extraArgs ...string) *Redis {
	t.Helper()
	redis, err := StartRedis(extraArgs...)
	Require(t, err)
	t.Cleanup(redis.Stop)
	return redis
}

// MariaDBURL returns an empty database on the MariaDB that this process's tests share.
func MariaDBURL(t testing.TB) string {
	t.Helper()
	return newDatabase(t, sharedMariaDB)
}

// PostgresURL returns an empty database on the PostgreSQL that this process's tests share.
func PostgresURL(t testing.TB) string {
	t.Helper()
	return newDatabase(t, sharedPostgres)
}

func newDatabase(t testing.TB, shared func() (*SQL, error)) string {
	t.Helper()
	server, err := shared()
	Require(t, err)
	url, err := server.NewDatabase()
	Require(t, err)
	return url
}

// Require skips the test on ErrNotInstalled, unless CI=true, and fails it on any other error.
func Require(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrNotInstalled) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}
