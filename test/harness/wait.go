package harness

import (
	"testing"
	"time"
)

// Patience is how long anything may take before a test gives up. It allows for a very busy machine.
const Patience = 60 * time.Second

// PollInterval is the pause between two looks at a condition.
const PollInterval = 20 * time.Millisecond

// Eventually waits until holds is true.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(PollInterval) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %s in vain until %s", Patience, what)
		}
	}
}
