package main

import "fmt"

// figure is one number from one round.
type figure struct {
	row   string
	setup setup
	unit  string
	value float64

	against  string // names the baseline, if there is one
	baseline float64
	target   target
}

// target judges a figure's ratio to its baseline, or its value if it has none. The zero target judges nothing.
type target struct {
	text  string
	isMet func(float64) bool
}

func atLeast(ratio float64) target {
	return target{fmt.Sprintf(">= %gx", ratio), func(got float64) bool { return got >= ratio }}
}

func atMost(ratio float64) target {
	return target{fmt.Sprintf("<= %gx", ratio), func(got float64) bool { return got <= ratio }}
}

func noLessThan(value float64) target {
	return target{fmt.Sprintf(">= %g", value), atLeast(value).isMet}
}

func under(value float64) target {
	return target{fmt.Sprintf("< %g", value), func(got float64) bool { return got < value }}
}

func (t target) verdict(got float64) string {
	switch {
	case t.isMet == nil:
		return ""
	case t.isMet(got):
		return "met"
	}
	return "MISSED"
}
