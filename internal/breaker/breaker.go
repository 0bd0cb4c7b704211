// Package breaker stops calls to a store that keeps failing, so that requests get a quick answer instead of a timeout each.
package breaker

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/sony/gobreaker/v2"
)

const (
	failuresToOpen = 5
	// openTime is short because a probe is cheap, and grabs should resume as soon as the store does.
	openTime = 250 * time.Millisecond
	probes   = 3
)

// Breaker guards one store. A nil one lets everything through.
type Breaker struct {
	circuit *gobreaker.CircuitBreaker[struct{}]
}

// New makes a breaker that counts the errors for which isOutage holds.
func New(store string, log *slog.Logger, isOutage func(error) bool) *Breaker {
	return &Breaker{gobreaker.NewCircuitBreaker[struct{}](gobreaker.Settings{
		Name: store, Timeout: openTime, MaxRequests: probes,
		ReadyToTrip:  func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= failuresToOpen },
		IsSuccessful: func(err error) bool { return err == nil || !isOutage(err) },
		OnStateChange: func(_ string, from, to gobreaker.State) {
			if from == gobreaker.StateClosed {
				log.Error("a store is down, so calls to it fail fast", "store", store)
			} else if to == gobreaker.StateClosed {
				log.Info("a store is back", "store", store)
			}
		},
	})}
}

// Do runs call, unless the store is known to be down.
func (b *Breaker) Do(call func() error) error {
	if b == nil {
		return call()
	}
	ran := false
	_, err := b.circuit.Execute(func() (struct{}, error) {
		ran = true
		return struct{}{}, call()
	})
	if !ran {
		return fmt.Errorf("%s is down: %w", b.circuit.Name(), err)
	}
	return err
}

// Open reports whether calls are being refused.
func (b *Breaker) Open() bool { return b != nil && b.circuit.State() == gobreaker.StateOpen }
