package packet

import (
	"time"

	"hongbao/internal/split"
)

// State is where a packet stands.
type State string

// The states. Scheduled is never stored: it is an open packet before its time.
const (
	Scheduled State = "scheduled"
	Open      State = "open"
	Paused    State = "paused"
	Finished  State = "finished"
	Expired   State = "expired"
	Cancelled State = "cancelled"
	Frozen    State = "frozen"
)

// States lists them all.
var States = []State{Scheduled, Open, Paused, Finished, Expired, Cancelled, Frozen}

// Live reports whether the packet may still gain claims or be refunded.
func (s State) Live() bool { return s == Open || s == Paused }

// Progress is the settled part of a packet's life.
type Progress struct {
	State          State
	ClaimedCount   int
	ClaimedAmount  int64
	RefundedAmount int64
	SlotMark       int // no slot from here up has a claim
	Gaps           Gaps
	LastClaimAtUs  int64
	Luckiest       Win       // only Slot, User and Amount
	ClosedAt       time.Time // when the rest was refunded
	DueAt          time.Time // when to close it; a cancel moves this forward; zero once it is not live
	Doubt          State     // if it is in doubt: the state that it takes when the doubt ends
}

// Status is a packet with its progress.
type Status struct {
	*Packet
	Progress
}

// Fresh is the status of the packet as it was sent.
func (p *Packet) Fresh() Status {
	return Status{Packet: p, Progress: Progress{State: Open, DueAt: p.ExpiresAt}}
}

// CanPay reports whether the packet may still gain a claim, and has the slot and the money for this one.
func (s *Status) CanPay(win Win) bool {
	return (s.State.Live() || s.InDoubt()) && win.Slot < s.Count && win.Amount >= 1 && win.Amount <= s.Outstanding()
}

// Record adds a claim on a free slot.
func (s *Status) Record(win Win) {
	s.ClaimedCount++
	s.ClaimedAmount += win.Amount
	s.TakeSlot(win.Slot)
	s.LastClaimAtUs = max(s.LastClaimAtUs, win.AtUs)
	if best := s.Luckiest; win.Amount > best.Amount || win.Amount == best.Amount && win.Slot < best.Slot {
		s.Luckiest = win
	}
	if s.ClaimedCount == s.Count {
		s.State, s.DueAt, s.Doubt = Finished, time.Time{}, ""
	}
	s.endDoubtIfSpent()
}

// Close ends a live packet and sets aside what nobody claimed.
func (s *Status) Close(now time.Time) {
	s.State, s.DueAt, s.ClosedAt = s.Ending(), time.Time{}, now
	s.RefundedAmount = s.Outstanding()
}

// Ending is the state in which the packet has ended, or will end if shares are left.
func (s Status) Ending() State {
	switch {
	case !s.State.Live():
		return s.State
	case s.DueAt.Before(s.ExpiresAt):
		return Cancelled
	default:
		return Expired
	}
}

// IsDue reports whether a live packet has expired or been cancelled, and only waits to be closed.
func (s Status) IsDue(now time.Time) bool { return s.Ending() == Cancelled || !now.Before(s.ExpiresAt) }

// HasLuckiest reports whether the packet is empty, and one share was left to chance to be the largest.
func (s Status) HasLuckiest() bool {
	return s.State == Finished && s.Split != split.Equal && s.Count > 1
}

// Outstanding is the money still in the packet.
func (s Status) Outstanding() int64 { return s.Amount - s.ClaimedAmount - s.RefundedAmount }

// StateAt is the state that users see.
func (s Status) StateAt(now time.Time) State {
	if s.State == Open && now.Before(s.OpensAt) {
		return Scheduled
	}
	return s.State
}

// Nos lists the numbers of packets.
func Nos(statuses []Status) []No {
	nos := make([]No, len(statuses))
	for i, status := range statuses {
		nos[i] = status.No
	}
	return nos
}
