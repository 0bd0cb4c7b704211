// Command bench runs Hongbao and its baselines in turn, each on fresh data, and prints
// their ratios against the targets. Run it inside the checkout: go run ./bench --help
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type flags struct {
	Rows        []string      `default:"${rows}" enum:"${rows},${longRows}" help:"Rows to run: ${rows}, and only if named ${longRows}."`
	Setups      []setup       `default:"sqlite,mariadb" enum:"sqlite,mariadb,postgres" help:"Set-ups to run: sqlite (with pools in memory), mariadb or postgres (with Redis)."`
	Rounds      int           `default:"1" help:"Rounds, interleaved. The table shows medians."`
	IDs         string        `name:"ids" default:"10-digit" enum:"10-digit,19-digit,uuid,chinese,sequential" help:"Shape of the user ids: ${enum}."`
	Connections int           `default:"512" help:"Connections of the load generator."`
	Burst       time.Duration `default:"4s" help:"Length of a burst."`
	Sustain     time.Duration `default:"60s" help:"Length of each load in the sustained, two-nodes and chat-latency rows."`
	Loads       []string      `default:"chat,small,hot,batch" enum:"chat,small,hot,batch" help:"Loads of the sustained and two-nodes rows."`
	Listener    bool          `help:"Hold the sustained row also against the recipe with a listener that writes to MariaDB."`
	Preload     int           `placeholder:"CLAIMS" help:"Run the sustained row's loads one after another, on a ledger that starts with so many claims."`
	ChatPeak    float64       `placeholder:"WINS/S" help:"The chat's peak rate, so that the chat-latency row need not measure it."`
	History     int           `default:"100000" help:"Claims of the busy user in the history row."`
	Soak        time.Duration `default:"20m" help:"Length of the soak row. Under 15 minutes, caches are still filling in its middle third."`
	Cases       string        `placeholder:"REGEXP" help:"Run only the cases of the scale row whose names match."`
	Shrink      int           `default:"1" help:"Divide the sizes of the scale row by this."`
	BatchSize   int           `default:"100" help:"Grabs per request in the batch row."`
	Holders     int           `default:"1000000" help:"Holders of a large packet, in the memory, reload and ledger rows."`
	Linger      time.Duration `default:"10s" help:"How long the memory row waits after the packet closes."`
	SkipCheck   bool          `help:"Do not compare each win with its claim in the ledger."`
	Chart       string        `type:"path" placeholder:"FILE" help:"Draw the sustained, hot, batch and small rows into this SVG file."`
	Profile     string        `type:"path" placeholder:"DIR" help:"Write CPU profiles of Hongbao under load to this folder."`
}

func main() {
	cli := kong.Parse(&flags{}, kong.Vars{"rows": rowNames(rows), "longRows": rowNames(longRows)},
		kong.Description("Run Hongbao and its baselines in turn, and print their ratios against the targets."))
	cli.FatalIfErrorf(cli.Run())
}

func (f *flags) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "hongbao-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	l := &lab{flags: *f, dir: dir}
	if err := l.build(ctx, "hongbao/cmd/hongbao", "hongbao/bench/recipe", "hongbao/bench/ceiling"); err != nil {
		return err
	}
	figures, err := l.runRounds(ctx)
	printTable(os.Stdout, figures) // What was measured before an error is still worth seeing.
	if err != nil || f.Chart == "" {
		return err
	}
	return writeChart(f.Chart, figures)
}

// runRounds goes through all rows in each round, since a machine's speed drifts.
func (l *lab) runRounds(ctx context.Context) ([]figure, error) {
	var all []figure
	for round := range l.Rounds {
		for _, r := range chosenRows(l.Rows) {
			l.label = fmt.Sprintf("%s-%d", r.name, round+1)
			figures, err := r.measure(ctx, l)
			for _, f := range figures {
				f.row = cmp.Or(f.row, r.name)
				all = append(all, f)
			}
			if err != nil {
				return all, fmt.Errorf("row %s: %w", r.name, err)
			}
		}
	}
	return all, nil
}
