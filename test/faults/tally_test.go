//go:build linux

package faults

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"sync"
	"text/tabwriter"
	"time"

	"hongbao/test/faults/witness"
)

// tally counts the faults of a run, and says when there have been enough.
type tally struct {
	wanted int
	until  time.Time

	mu      sync.Mutex
	total   int
	bit     map[string]map[string]int // by fault, then topology
	missed  map[string]int
	answers map[string]witness.Totals
}

// newTally takes a count or a duration.
func newTally(length string) (*tally, error) {
	y := &tally{bit: map[string]map[string]int{}, missed: map[string]int{}, answers: map[string]witness.Totals{}}
	var err error
	if y.wanted, err = strconv.Atoi(length); err == nil {
		return y, nil
	}
	duration, err := time.ParseDuration(length)
	if err != nil {
		return nil, fmt.Errorf("-faults: %q is neither a count such as 500 nor a duration such as 10m", length)
	}
	y.until = time.Now().Add(duration)
	return y, nil
}

func (y *tally) wantsMore() bool {
	y.mu.Lock()
	defer y.mu.Unlock()
	return y.total < y.wanted || time.Now().Before(y.until)
}

func (y *tally) count(topology, fault string, bit bool) {
	y.mu.Lock()
	defer y.mu.Unlock()
	if y.bit[fault] == nil {
		y.bit[fault] = map[string]int{}
	}
	if bit {
		y.bit[fault][topology]++
		y.total++
	} else {
		y.missed[fault]++
	}
}

func (y *tally) checked(topology string, totals witness.Totals) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.answers[topology] = totals
}

func (y *tally) print(out io.Writer) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer table.Flush()
	heading := func(first, last string) {
		fmt.Fprint(table, first)
		for _, top := range topologies {
			fmt.Fprint(table, "\t", top.name)
		}
		fmt.Fprintln(table, "\tall"+last)
	}
	row := func(name, last string, cell func(topology string) int) {
		fmt.Fprint(table, name)
		sum := 0
		for _, top := range topologies {
			sum += cell(top.name)
			fmt.Fprint(table, "\t", cell(top.name))
		}
		fmt.Fprintf(table, "\t%d%s\n", sum, last)
	}

	heading("Faults seen to take effect", "\tunproven, not counted")
	sums := map[string]int{}
	for _, fault := range slices.Sorted(maps.Keys(y.bit)) {
		row(fault, fmt.Sprint("\t", y.missed[fault]), func(top string) int { return y.bit[fault][top] })
		for top, n := range y.bit[fault] {
			sums[top] += n
		}
	}
	row("all", "\n", func(top string) int { return sums[top] })

	heading("Checked against the ledger", "")
	row("answers", "", func(top string) int { return y.answers[top].Answers })
	row("tries with an unknown outcome", "", func(top string) int { return y.answers[top].Unknown })
	row("wins", "", func(top string) int { return y.answers[top].Wins })
	row("wins heard again", "", func(top string) int { return y.answers[top].Repeats })
	row("wins read or spent at once", "", func(top string) int { return y.answers[top].Looks })
	row("packets", "", func(top string) int { return y.answers[top].Packets })
	row("rains", "", func(top string) int { return y.answers[top].Rains })
	row("cancels", "", func(top string) int { return y.answers[top].Cancels })
	row("refunds", "", func(top string) int { return y.answers[top].Refunds })
	row("deposits and withdrawals", "", func(top string) int { return y.answers[top].Transfers })
	row("refused withdrawals", "", func(top string) int { return y.answers[top].Refusals })
}
