// Package recovery sends the database back in time, and checks from outside that Hongbao notices, stops, and can be
// brought back to the truth. It uses only the API and the commands, so it knows nothing of the tables.
package recovery

import (
	"errors"
	"flag"
	"log"
	"strings"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

func TestMain(m *testing.M) {
	harness.FullSpeed = true
	// The tests mostly wait, so more than one to a core may run.
	if err := flag.Set("test.parallel", "6"); err != nil {
		log.Fatal(err)
	}
	testenv.Main(m)
}

// embedded is for behaviour in which the kind of database has no part.
var embedded = []harness.Stack{harness.Embedded}

// on runs test against a new site of one node on each of the stacks.
func on(t *testing.T, stacks []harness.Stack, test func(*testing.T, *site)) {
	t.Helper()
	harness.Each(t, stacks, func(t *testing.T, storage *harness.Storage) { test(t, newSite(t, storage)) })
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Fatalf("%s: got %+v, want %+v", what, got, wanted)
	}
}

func wantStatus(t *testing.T, what string, err error, status int) {
	t.Helper()
	if refusal, ok := errors.AsType[*client.Error](err); !ok || refusal.Status != status {
		t.Fatalf("%s: got the error %v, want status %d", what, err, status)
	}
}

func wantMentions(t *testing.T, text string, mentions ...string) {
	t.Helper()
	for _, mention := range mentions {
		if !strings.Contains(text, mention) {
			t.Fatalf("%q is not in:\n%s", mention, text)
		}
	}
}

func wantExit(t *testing.T, process *harness.Process, code int, mentions ...string) {
	t.Helper()
	if process.Wait() != code {
		t.Fatalf("the command exited with %d, want %d:\n%s", process.ExitCode(), code, process.Output())
	}
	wantMentions(t, process.Output(), mentions...)
}
