package packet

import "time"

// InDoubt reports whether the packet was live when the database went back in time, so that it may have paid
// more than the books show. It is frozen until the operator says that nothing more is missing.
func (g Progress) InDoubt() bool { return g.Doubt != "" }

// Recovered reports whether the packet was lost with the database, and entered again from its events.
// Its shares and its secret are gone, so it never opens again.
func (p *Packet) Recovered() bool { return len(p.Secret) == 0 }

// Entered is the status with which the packet enters the books. One that is recovered is in doubt from the start.
func (p *Packet) Entered() Status {
	if p.Recovered() {
		return Status{Packet: p, Progress: Progress{State: Frozen, Doubt: Cancelled}}
	}
	return p.Fresh()
}

// RecordRefund adds the refund that a packet in doubt made in the lost time, if it has the money and no refund yet.
func (s *Status) RecordRefund(amount int64, at time.Time) bool {
	if !s.InDoubt() || s.RefundedAmount > 0 || amount > s.Outstanding() {
		return false
	}
	s.RefundedAmount, s.ClosedAt, s.Doubt = amount, at, s.endingAt(at)
	s.endDoubtIfSpent()
	return true
}

// EndDoubt lets the packet go on as it was or, if it was to be closed, closes it.
func (s *Status) EndDoubt(now time.Time) {
	if s.Doubt.Live() {
		s.State, s.DueAt = s.Doubt, s.ExpiresAt
	} else {
		s.State, s.RefundedAmount, s.ClosedAt = s.Doubt, s.Outstanding(), now
	}
	s.Doubt = ""
}

// endDoubtIfSpent needs no word from the operator: with all the money accounted for, nothing can be missing.
func (s *Status) endDoubtIfSpent() {
	if s.InDoubt() && s.RefundedAmount > 0 && s.Outstanding() == 0 {
		s.State, s.Doubt = s.Doubt, ""
	}
}

func (p *Packet) endingAt(t time.Time) State {
	if t.Before(p.ExpiresAt) {
		return Cancelled
	}
	return Expired
}
