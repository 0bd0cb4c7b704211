// Package e2e tests the built binary from outside, on every stack of stores.
package e2e

import (
	"flag"
	"log"
	"testing"

	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

func TestMain(m *testing.M) {
	// The tests mostly wait, so more than one to a core may run. Many more would use up the
	// connections of the databases that they share. The -parallel flag still overrides this.
	if err := flag.Set("test.parallel", "6"); err != nil {
		log.Fatal(err)
	}
	testenv.Main(m)
}

// onEachStack runs test against a new server on every stack, and audits the books afterwards.
func onEachStack(t *testing.T, test func(*testing.T, *server)) {
	t.Helper()
	on(t, harness.Stacks, test)
}

// onOneStack is for behaviour that no store has a part in.
func onOneStack(t *testing.T, test func(*testing.T, *server)) {
	t.Helper()
	on(t, []harness.Stack{harness.Embedded}, test)
}

func on(t *testing.T, stacks []harness.Stack, test func(*testing.T, *server), flags ...string) {
	t.Helper()
	harness.Each(t, stacks, func(t *testing.T, storage *harness.Storage) {
		flags := append([]string{"--currencies", "CNY:2,PTS:0"}, flags...)
		s := newServer(t, storage, storage.Serve(t, flags...))
		s.flags = flags
		test(t, s)
		storage.CheckBooks(t)
	})
}

// onRedis is for behaviour that needs Redis, but in which the kind of database has no part.
func onRedis(t *testing.T, test func(*testing.T, *server)) {
	t.Helper()
	on(t, []harness.Stack{harness.RedisPostgres}, test)
}
