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
	Refusals   int // sold out, and in a rain also missed, capped or too late
	Errors     int // grabs and sends that failed, or had an outcome that they should not have
	Shed       int // the errors that were 503s
	FirstError error
	P50, P99   time.Duration // of the answered grab requests

	Settled      int           // wins that reached the ledger
	SettledAfter time.Duration // from the first request until every packet had been read as settled
	Checked      bool          // each win was found in the ledger, and the totals match

	// Of a rain.
	Catches      int // requests that were sent
	Unanswered   int // of those, still under way when an open loop ended
	Late         int // taps that were left out, since the crowd had fallen behind their drops
	RepeatedWins int // drops that were won, and tapped again
	ChanceMisses int // drops that were missed with shares to spare, and tapped again
}

// WinRate is the wins answered per second.
func (r Report) WinRate() float64 { return float64(r.Wins) / r.Elapsed.Seconds() }

// RefusalRate is the refusals answered per second.
func (r Report) RefusalRate() float64 { return float64(r.Refusals) / r.Elapsed.Seconds() }

// AnswerRate is the wins and refusals answered per second.
func (r Report) AnswerRate() float64 { return r.WinRate() + r.RefusalRate() }

// OfferedRate is the catches sent per second, answered or not.
func (r Report) OfferedRate() float64 { return float64(r.Catches) / r.Elapsed.Seconds() }

// SettledRate is the wins per second, counted until all were settled.
func (r Report) SettledRate() float64 { return float64(r.Settled) / r.SettledAfter.Seconds() }

func summarise(workers []*worker, elapsed time.Duration) Report {
	report := Report{Elapsed: elapsed}
	var latenciesUS []uint32
	for _, w := range workers {
		report.Wins += len(w.wins)
		report.Refusals += w.refusals
		report.Errors += w.errors
		report.Shed += w.shed
		report.Catches += w.catches
		report.Unanswered += w.unanswered
		report.Late += w.late
		report.RepeatedWins += w.repeatedWins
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
	count := func(name string, n int) { fmt.Fprintf(&text, "%-13s %11s\n", name, humanize.Comma(int64(n))) }
	if r.Catches > 0 {
		rate("Catches", r.Catches, r.OfferedRate(), r.Elapsed)
		count("Late taps", r.Late)
	}
	if r.Unanswered > 0 {
		count("Unanswered", r.Unanswered)
	}
	rate("Wins", r.Wins, r.WinRate(), r.Elapsed)
	if r.SettledAfter > 0 {
		rate("Settled wins", r.Settled, r.SettledRate(), r.SettledAfter)
	}
	rate("Refusals", r.Refusals, r.RefusalRate(), r.Elapsed)
	count("Errors", r.Errors)
	if r.FirstError != nil {
		fmt.Fprintf(&text, "%-13s %v\n", "  such as", r.FirstError)
	}
	count("Packets sent", r.Packets)
	fmt.Fprintf(&text, "%-13s p50 %.2f ms, p99 %.2f ms\n", "Latency", r.P50.Seconds()*1000, r.P99.Seconds()*1000)
	if r.Checked {
		fmt.Fprintf(&text, "%-13s every win is a claim with the same user and amount, and the totals match\n", "Ledger")
	}
	if r.Checked && r.Catches > 0 {
		fmt.Fprintf(&text, "%-13s the budget, the cap and the even release held, and the rest came back\n", "Rain")
	}
	if r.Checked && r.RepeatedWins+r.ChanceMisses > 0 {
		fmt.Fprintf(&text, "%-13s %s wins paid once, and %s misses by chance stayed misses\n",
			"Tapped twice", humanize.Comma(int64(r.RepeatedWins)), humanize.Comma(int64(r.ChanceMisses)))
	}
	return text.String()
}
