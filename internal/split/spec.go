// Package split divides an amount into shares. Amounts are whole minor units throughout, so the
// shares always add up exactly.
package split

import (
	"fmt"
	"slices"
)

// The largest packet. MaxAmount is the largest integer that every JSON parser reads exactly.
const (
	MaxAmount = 1<<53 - 1
	MaxCount  = 10_000_000
)

// Method names a way to divide an amount.
type Method string

// With M left to divide among N shares, and m = floor(M/N), the next share is:
const (
	DoubleMean Method = "double_mean" // uniform from 1 to 2m-1
	LineCut    Method = "line_cut"    // a gap between N-1 distinct uniform cuts in 1..M-1
	Equal      Method = "equal"       // m; the remainder goes out one unit each
	UnderMean  Method = "under_mean"  // uniform from 1 to m
	Wild       Method = "wild"        // uniform from 1 to all that the others can spare
	WeChat     Method = "wechat"      // uniform from 0 to 2m-1, raised to max(1, floor(m/10))
)

// Methods lists every method, the default first.
var Methods = []Method{DoubleMean, LineCut, Equal, UnderMean, Wild, WeChat}

// Spec describes the shares of one packet.
type Spec struct {
	Method   Method
	Amount   int64
	Count    int
	Min, Max int64 // bounds on every share; a Max of 0 is no bound
}

// Error says why a Spec cannot be met.
type Error struct {
	Field  string // the request's JSON field, such as "min_amount"
	Reason string // continues a sentence that starts with Field
}

func (e *Error) Error() string { return e.Field + " " + e.Reason }

func invalid(field, format string, args ...any) error {
	return &Error{Field: field, Reason: fmt.Sprintf(format, args...)}
}

// Validate returns an *Error if no shares can meet s. Every method honours any bounds that pass.
func (s Spec) Validate() error {
	count := int64(s.Count)
	// The bounds are compared by division, since count × bound can overflow.
	switch {
	case !slices.Contains(Methods, s.Method):
		return invalid("split", "must be one of %v, but is %q", Methods, s.Method)
	case s.Amount < 1 || s.Amount > MaxAmount:
		return invalid("amount", "must be from 1 to %d, but is %d", int64(MaxAmount), s.Amount)
	case count < 1 || count > MaxCount:
		return invalid("count", "must be from 1 to %d, but is %d", MaxCount, count)
	case s.Min < 1:
		return invalid("min_amount", "must be at least 1, but is %d", s.Min)
	case s.Amount < count:
		return invalid("amount", "must be at least the count of %d so that no share is empty, but is %d", count, s.Amount)
	case s.Min > s.Amount/count:
		return invalid("min_amount", "must be at most %d for an amount of %d in %d shares, but is %d",
			s.Amount/count, s.Amount, count, s.Min)
	case s.Max != 0 && s.Max < divideUp(s.Amount, count):
		return invalid("max_amount", "must be at least %d for an amount of %d in %d shares, but is %d",
			divideUp(s.Amount, count), s.Amount, count, s.Max)
	}
	return nil
}

func divideUp(a, b int64) int64 { return (a + b - 1) / b }
