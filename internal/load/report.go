package load

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Report is what one Measure saw.
type Report struct {
	Elapsed    time.Duration // from the first request to the last answer
	Packets    int           // sent, those before the timed part included
	Requests   int           // grab requests that were answered
	Wins       int
	Refusals   int // sold out
	Errors     int // grabs and sends that failed, or had an outcome that they should not have
	FirstError error
	P50, P99   time.Duration // of the answered grab requests

	Settled      int           // wins that reached the ledger
	SettledAfter time.Duration // from the first request until every packet had been read as settled
	Checked      bool          // each win was found in the ledger, and the totals match
}

// WinRate is the wins answered per second.
func (r Report) WinRate() float64 { return float64(r.Wins) / r.Elapsed.Seconds() }

// RefusalRate is the refusals answered per second.
func (r Report) RefusalRate() float64 { return float64(r.Refusals) / r.Elapsed.Seconds() }

// SettledRate is the wins per second, counted until all were settled.
func (r Report) SettledRate() float64 { return float64(r.Settled) / r.SettledAfter.Seconds() }

func summarise(workers []*worker, elapsed time.Duration) Report {
	report := Report{Elapsed: elapsed}
	var latenciesUS []uint32
	for _, w := range workers {
		report.Wins += len(w.wins)
		report.Refusals += w.refusals
		report.Errors += w.errors
		if report.FirstError == nil {
			report.FirstError = w.firstError
		}
		latenciesUS = append(latenciesUS, w.latenciesUS...)
	}
	if report.Requests = len(latenciesUS); report.Requests > 0 {
		slices.Sort(latenciesUS)
		report.P50 = time.Duration(latenciesUS[report.Requests/2]) * time.Microsecond
		report.P99 = time.Duration(latenciesUS[report.Requests*99/100]) * time.Microsecond
	}
	return report
}

func (r Report) String() string {
	var text strings.Builder
	rate := func(name string, count int, perSecond float64, over time.Duration) {
		fmt.Fprintf(&text, "%-13s %11s  %9s/s over %.2f s\n",
			name, humanize.Comma(int64(count)), humanize.Comma(int64(perSecond)), over.Seconds())
	}
	rate("Wins", r.Wins, r.WinRate(), r.Elapsed)
	if r.SettledAfter > 0 {
		rate("Settled wins", r.Settled, r.SettledRate(), r.SettledAfter)
	}
	rate("Refusals", r.Refusals, r.RefusalRate(), r.Elapsed)
	fmt.Fprintf(&text, "%-13s %11s\n", "Errors", humanize.Comma(int64(r.Errors)))
	if r.FirstError != nil {
		fmt.Fprintf(&text, "%-13s %v\n", "  such as", r.FirstError)
	}
	fmt.Fprintf(&text, "%-13s %11s\n", "Packets sent", humanize.Comma(int64(r.Packets)))
	fmt.Fprintf(&text, "%-13s p50 %.2f ms, p99 %.2f ms\n", "Latency", r.P50.Seconds()*1000, r.P99.Seconds()*1000)
	if r.Checked {
		fmt.Fprintf(&text, "%-13s every win is a claim with the same user and amount, and the totals match\n", "Ledger")
	}
	return text.String()
}
