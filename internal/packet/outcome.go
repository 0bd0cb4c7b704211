package packet

import "time"

// Outcome is the answer to a grab.
type Outcome string

// The outcomes. The last two appear only inside a batch; alone they are errors.
const (
	Won              Outcome = "won"
	AlreadyWon       Outcome = "already_won"
	SoldOut          Outcome = "sold_out"
	OutcomeExpired   Outcome = "expired"
	OutcomeCancelled Outcome = "cancelled"
	NotOpen          Outcome = "not_open"
	NotAllowed       Outcome = "not_allowed"
	NotFound         Outcome = "not_found"
	Unavailable      Outcome = "unavailable"
)

// Holds reports whether the user holds a claim.
func (o Outcome) Holds() bool { return o == Won || o == AlreadyWon }

// Step is what a grab needs next.
type Step int

// The steps.
const (
	Refuse Step = iota // answer with the outcome
	LookUp             // answer with the outcome, unless the user holds a claim
	Take               // ask the pool
)

// Decide applies a packet's rules to one grab.
func (s Status) Decide(who Claimant, now time.Time) (Step, Outcome) {
	switch {
	case !s.Admits(who.User):
		return Refuse, NotAllowed
	case !s.State.Live() || s.IsDue(now):
		return LookUp, lateOutcomes[s.Ending()]
	case now.Before(s.OpensAt):
		return Refuse, NotOpen
	default:
		return Take, ""
	}
}

var lateOutcomes = map[State]Outcome{
	Finished:  SoldOut,
	Expired:   OutcomeExpired,
	Cancelled: OutcomeCancelled,
	Frozen:    Unavailable, // the user's win may be among those set aside
}
