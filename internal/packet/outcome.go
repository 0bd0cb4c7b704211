package packet

import (
	"time"

	"hongbao/internal/problem"
)

// Outcome is the answer to a grab.
type Outcome string

// The outcomes. The last three appear only inside a batch; alone they are errors.
const (
	Won              Outcome = "won"
	AlreadyWon       Outcome = "already_won"
	SoldOut          Outcome = "sold_out"
	OutcomeExpired   Outcome = "expired"
	OutcomeCancelled Outcome = "cancelled"
	OutcomePaused    Outcome = "paused"
	NotOpen          Outcome = "not_open"
	NotAllowed       Outcome = "not_allowed"
	WrongPassphrase  Outcome = "wrong_passphrase"
	Missed           Outcome = "missed"
	LimitReached     Outcome = "limit_reached"
	NotFound         Outcome = "not_found"
	RateLimited      Outcome = "rate_limited"
	Unavailable      Outcome = "unavailable"
)

// Outcomes lists them all.
var Outcomes = []Outcome{
	Won, AlreadyWon, SoldOut, OutcomeExpired, OutcomeCancelled, OutcomePaused, NotOpen, NotAllowed,
	WrongPassphrase, Missed, LimitReached, NotFound, RateLimited, Unavailable,
}

// Holds reports whether the user holds a claim.
func (o Outcome) Holds() bool { return o == Won || o == AlreadyWon }

// Terms is what a grab brings besides its claimant.
type Terms struct {
	IsCatch    bool // the ticket is a drop
	ByToken    bool // the user asks, not the integrator's server
	Passphrase string
}

// Fits refuses a grab that is of the wrong form for this packet.
func (p *Packet) Fits(who Claimant, terms Terms) error {
	switch isRain := p.Kind() == RainKind; {
	case isRain && !terms.IsCatch:
		return problem.Invalid("drop", "is required, since this is a rain; catch it at /v1/rains/{id}/catch or in a batch")
	case !isRain && terms.IsCatch:
		return problem.Invalid("drop", "is only for rains, and this is a packet")
	case isRain:
		return problem.CheckRange("drop", who.Ticket, 0, p.Rain.Drops-1)
	default:
		return nil
	}
}

// Step is what a grab needs next.
type Step int

// The steps.
const (
	Refuse Step = iota // answer with the outcome
	LookUp             // answer with the outcome, unless the user holds a claim
	Take               // ask the pool
)

// Decide applies a packet's rules to one grab.
func (s *Status) Decide(who Claimant, terms Terms, now time.Time) (Step, Outcome) {
	switch {
	case !s.Admits(who.User, terms.ByToken):
		return Refuse, NotAllowed
	case s.Kind() == RainKind:
		return s.decideCatch(who, now)
	case s.isOver(now):
		return LookUp, lateOutcomes[s.Ending()]
	case now.Before(s.OpensAt):
		return s.tooEarly(s.OpensAt, now), NotOpen
	case !s.opensWith(terms.Passphrase):
		return Refuse, WrongPassphrase
	default:
		return Take, ""
	}
}

func (s *Status) decideCatch(who Claimant, now time.Time) (Step, Outcome) {
	// Nobody can hold an unlucky drop, so it never needs a store.
	lucky, late := s.lucky(who), Refuse
	if lucky {
		late = LookUp
	}
	switch fallsAt := s.DropAt(who); {
	case s.isOver(now) && s.State != Finished && s.State != Frozen:
		return late, lateOutcomes[s.Ending()]
	case now.Before(fallsAt): // before luck matters, so that an early tap learns nothing
		return s.tooEarly(fallsAt, now), NotOpen
	case now.Sub(fallsAt) >= CatchWindow && s.State != Frozen:
		return late, Missed
	case s.State == Paused:
		return late, OutcomePaused
	case !lucky:
		return Refuse, Missed
	case s.isOver(now):
		return LookUp, lateOutcomes[s.State]
	default:
		return Take, ""
	}
}

// tooEarly is the step for a grab before its time. The user can hold a claim only if that time has come once
// already, and the clock was then set back. So a crowd that waits for an opening needs no store.
func (s *Status) tooEarly(from, now time.Time) Step {
	openedWhenSent := !s.OpensAt.After(s.No.Time())
	if s.LastClaimAtUs >= from.UnixMicro() || openedWhenSent && now.Before(s.OpensAt) {
		return LookUp
	}
	return Refuse
}

// CanGrab reports whether a user who holds so many claims could get another now, given luck and the passphrase.
func (s *Status) CanGrab(user string, byToken bool, claims int, now time.Time) bool {
	return s.Admits(user, byToken) && claims < s.Cap() && s.StateAt(now) == Open && !s.isOver(now)
}

func (s *Status) isOver(now time.Time) bool { return !s.State.Live() || s.IsDue(now) }

var lateOutcomes = map[State]Outcome{
	Finished:  SoldOut,
	Expired:   OutcomeExpired,
	Cancelled: OutcomeCancelled,
	Frozen:    Unavailable, // the user's win may be among those set aside
}
