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
	Elapsed      time.Duration // from the first request to the last answer
	Packets      int           // sent, those before the timed part included
	Requests     int           // grab requests that were answered
	Wins         int
	Refusals     int // sold out, and in a rain also missed, capped or too late
	Errors       int // grabs, reads and sends that failed, or had an outcome that they should not have
	Shed         int // the errors that were 503s
	FirstError   error
	Latency      // of the answered grab requests
	Reads, Sends Latency

	Settled      int           // wins that reached the ledger
	SettledAfter time.Duration // from the first request until all deferred writing was done
	Checked      bool          // each win was found in the ledger, and the totals match

	// Of a rain.
	Catches      int // requests that were sent
	Unanswered   int // of those, still under way when an open loop ended
	Late         int // taps that were left out, since the crowd had fallen behind their drops
	RepeatedWins int // drops that were won, and tapped again
	ChanceMisses int // drops that were missed with shares to spare, and tapped again
}

// Latency is how long one kind of thing took. It is zero if there were none.
type Latency struct{ P50, P99, Max time.Duration }

// LatencyOf sorts its samples, which are in microseconds.
func LatencyOf(samples []uint32) Latency {
	if len(samples) == 0 {
		return Latency{}
	}
	slices.Sort(samples)
	at := func(i int) time.Duration { return time.Duration(samples[i]) * time.Microsecond }
	return Latency{P50: at(len(samples) / 2), P99: at(len(samples) * 99 / 100), Max: at(len(samples) - 1)}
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
	var grabsUS, readsUS, sendsUS []uint32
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
		grabsUS = append(grabsUS, w.grabsUS...)
		readsUS = append(readsUS, w.readsUS...)
		sendsUS = append(sendsUS, w.sendsUS...)
	}
	report.Requests = len(grabsUS)
	report.Latency, report.Reads, report.Sends = LatencyOf(grabsUS), LatencyOf(readsUS), LatencyOf(sendsUS)
	return report
}

func (r Report) String() string {
	var text strings.Builder
	rate := func(name string, count int, perSecond float64, over time.Duration) {
		fmt.Fprintf(&text, "%-13s %11s  %9s/s over %.2f s\n",
			name, humanize.Comma(int64(count)), humanize.Comma(int64(perSecond)), over.Seconds())
	}
	count := func(name string, n int) { fmt.Fprintf(&text, "%-13s %11s\n", name, humanize.Comma(int64(n))) }
	latency := func(name string, l Latency) {
		if l.Max > 0 {
			fmt.Fprintf(&text, "%-13s p50 %.2f ms, p99 %.2f ms\n", name, l.P50.Seconds()*1000, l.P99.Seconds()*1000)
		}
	}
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
	latency("Grab latency", r.Latency)
	latency("Read latency", r.Reads)
	latency("Send latency", r.Sends)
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
