package events

import (
	"testing"

	"hongbao/internal/packet"
)

func TestOnlyTheFirstFiveTypesMustBeRouted(t *testing.T) {
	for kind := range packet.EventType(10) {
		if want := kind < 5; mustBeRouted(kind) != want {
			t.Errorf("type %d must be routed: got %t, want %t", kind, !want, want)
		}
	}
}
