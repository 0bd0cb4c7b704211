package load

import (
	"context"
	"fmt"
	"io"
)

const notice = `Loading %s for %s: the %s workload on %d connections.
This writes real rows. It deposits money, sends packets and pays them to made-up
user ids that could match real ones, so do not aim it at a ledger that matters.
`

// Run is `hongbao bench`: the report goes to stdout, and the progress to stderr.
func Run(ctx context.Context, opts Options, stdout, stderr io.Writer) error {
	if err := opts.validate(); err != nil {
		return err
	}
	fmt.Fprintf(stderr, notice, opts.URL, opts.Duration, opts.Workload, opts.Connections)
	display := newProgress(stderr, opts.Duration)
	report, err := Measure(ctx, opts, display.begin)
	display.end()
	if report.Elapsed > 0 {
		fmt.Fprint(stdout, report)
	}
	return err
}
