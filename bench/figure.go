package main

import (
	"fmt"
	"time"
)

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

// inRow is for a row that has several parts.
func inRow(name string, figures []figure) []figure {
	for i := range figures {
		figures[i].row = name
	}
	return figures
}

func inMilliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// target judges a figure's ratio to its baseline, or its value if it has none. The zero target judges nothing.
type target struct {
	text  string
	isMet func(float64) bool
	// withRedis, if set, stands in on Redis + MariaDB. PostgreSQL then has none.
	withRedis *target
}

func atLeast(ratio float64) target {
	return target{text: fmt.Sprintf(">= %gx", ratio), isMet: func(got float64) bool { return got >= ratio }}
}

// atLeastOn is one target for memory + SQLite, and another for Redis + MariaDB.
func atLeastOn(alone, withRedis float64) target {
	t := atLeast(alone)
	t.withRedis = new(atLeast(withRedis))
	return t
}

func (t target) on(stores setup) target {
	switch {
	case t.withRedis == nil || stores == sqlite:
		return t
	case stores == mariadb:
		return *t.withRedis
	}
	return target{}
}

func atMost(ratio float64) target {
	return target{text: fmt.Sprintf("<= %gx", ratio), isMet: func(got float64) bool { return got <= ratio }}
}

func noLessThan(value float64) target {
	return target{text: fmt.Sprintf(">= %g", value), isMet: atLeast(value).isMet}
}

func under(value float64) target {
	return target{text: fmt.Sprintf("< %g", value), isMet: func(got float64) bool { return got < value }}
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
