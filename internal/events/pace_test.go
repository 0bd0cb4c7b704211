package events

import (
	"testing"
	"time"
)

// deliver offers 100 batches to a consumer that needs a time for each event, and is cut off at a limit.
func deliver(p *pace, each, limit time.Duration) (failures int) {
	for range 100 {
		if took := time.Duration(p.events) * each; took < limit {
			p.delivered(p.events, took)
		} else {
			p.failed(p.events, limit)
			failures++
		}
	}
	return failures
}

func TestBatchesShrinkToWhatAConsumerManagesAndGrowAgain(t *testing.T) {
	for _, consumer := range []struct {
		each, limit  time.Duration
		mostFailures int
	}{
		{25 * time.Millisecond, sendTimeout, 1},
		{15 * time.Second, sendTimeout, 9},
		{25 * time.Millisecond, 3 * time.Second, 15}, // behind an impatient proxy
	} {
		p := fullPace()
		if failures := deliver(&p, consumer.each, consumer.limit); failures > consumer.mostFailures {
			t.Errorf("%+v: %d of 100 deliveries failed", consumer, failures)
		}
		if deliver(&p, time.Millisecond, consumer.limit); p.events != batchEvents {
			t.Errorf("%+v: once it is quick again, it gets %d events at once", consumer, p.events)
		}
	}
}
