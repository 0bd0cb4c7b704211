package e2e

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"hongbao/client"
	"hongbao/internal/testenv"
)

// queueWait is how long the server lets a grab wait for its turn, which may not come on a machine that stalls.
const queueWait = time.Second

func isUnavailable(err error, mention string) bool {
	refusal, refused := errors.AsType[*client.Error](err)
	return refused && refusal.Status == http.StatusServiceUnavailable && strings.Contains(refusal.Detail, mention)
}

// withShortestLife gives start a life in seconds, and twice as many whenever it reports that the life was over too soon.
func withShortestLife(t *testing.T, start func(seconds int) (inTime bool)) {
	t.Helper()
	seconds := 1
	testenv.Eventually(t, "a life is long enough", func() bool {
		seconds *= 2
		return start(seconds)
	})
}

// awaitPromptly waits until a condition holds, and fails if it still did not a limit after it was due.
// The time between two looks counts only up to a bound, past which the machine was holding the server up.
// So a look should need the same stores as the work that it waits for.
func awaitPromptly(t *testing.T, what string, due time.Time, limit time.Duration, holds func() bool) {
	t.Helper()
	const slowestLook = 100 * time.Millisecond
	var late time.Duration
	testenv.Eventually(t, what, func() bool {
		if now := time.Now(); now.After(due) {
			late, due = late+min(now.Sub(due), slowestLook), now
		}
		held := holds()
		if !held && late > limit {
			t.Fatalf("it takes over %s until %s", limit, what)
		}
		return held
	})
}
