package events

import "time"

// slowFailure is how long a delivery must have lasted for its size to be a likely cause of its failure.
const slowFailure = time.Second

// pace is how many events a sink is given at once. A destination that cannot take a whole batch
// would otherwise be offered the same one for ever.
type pace struct {
	events int
	// timeLimit is how long a delivery is thought to be allowed. A proxy or the consumer may give up before we do.
	timeLimit time.Duration
}

func fullPace() pace { return pace{events: batchEvents, timeLimit: sendTimeout} }

// delivered doubles the batch, if twice the time would still be well within the limit.
func (p *pace) delivered(events int, took time.Duration) {
	if took < p.timeLimit/3 {
		p.events = min(max(p.events, 2*events), batchEvents)
	}
	// The failure that set the limit may have had another cause, so it is slowly forgotten.
	p.timeLimit = min(p.timeLimit+p.timeLimit/20, sendTimeout)
}

// failed halves a batch that may have run out of time. After a quick failure, the retry is the same request.
func (p *pace) failed(events int, took time.Duration) {
	if took >= slowFailure {
		p.events, p.timeLimit = max(events/2, 1), took
	}
}

// refused keeps to as many events as the destination took before it refused one.
func (p *pace) refused(accepted int) { p.events = max(accepted, 1) }
