package breaker_test

import (
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"hongbao/internal/breaker"
)

var errDown, errRefused = errors.New("no connection"), errors.New("duplicate key")

func newBreaker() *breaker.Breaker {
	return breaker.New("store", slog.New(slog.DiscardHandler), func(err error) bool { return errors.Is(err, errDown) })
}

// wantReached makes calls that end in result, and counts those that reach the store.
func wantReached(t *testing.T, b *breaker.Breaker, calls int, result error, want int) {
	t.Helper()
	reached := 0
	for range calls {
		ran := false
		err := b.Do(func() error {
			ran, reached = true, reached+1
			return result
		})
		if ran && !errors.Is(err, result) || !ran && err == nil {
			t.Fatalf("got %v from a call that ran: %t", err, ran)
		}
	}
	if reached != want {
		t.Fatalf("%d of %d calls reached the store, want %d", reached, calls, want)
	}
}

func TestFiveOutagesInARowOpenItUntilAProbeSucceeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBreaker()
		wantReached(t, b, 100, errDown, 5)
		if wantReached(t, b, 100, nil, 0); !b.Open() {
			t.Error("it refuses calls, but does not say so")
		}
		time.Sleep(251 * time.Millisecond)
		wantReached(t, b, 100, errDown, 1)
		time.Sleep(251 * time.Millisecond)
		if wantReached(t, b, 100, nil, 100); b.Open() {
			t.Error("it is still open")
		}
	})
}

func TestRefusalsAndScatteredOutagesLeaveItClosed(t *testing.T) {
	b := newBreaker()
	wantReached(t, b, 100, errRefused, 100)
	for range 10 {
		wantReached(t, b, 4, errDown, 4)
		wantReached(t, b, 1, nil, 1)
	}
}

func TestNilBreakerLetsEverythingThrough(t *testing.T) {
	wantReached(t, nil, 100, errDown, 100)
}
