package main

import (
	"context"
	"fmt"

	"hongbao/internal/load"
)

// A race is a row that puts the same load on a baseline and on each set-up.
type race struct {
	workload   string
	rival      baseline
	harder     baseline // optional; it has no target
	unit       string
	rate       func(load.Report) float64
	rateTarget target
	p99Target  target
}

func (r race) measure(ctx context.Context, l *lab) ([]figure, error) {
	opts := l.loadOptions(r.workload)
	theirs, err := r.measureRival(ctx, l, opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.rival, err)
	}
	var hardest load.Report
	if r.harder != "" {
		if hardest, err = (race{rival: r.harder}).measureRival(ctx, l, opts); err != nil {
			return nil, fmt.Errorf("%s: %w", r.harder, err)
		}
	}
	return l.onEachSetup(ctx, func(s *server) ([]figure, error) {
		ours, err := l.load(ctx, s, opts, nil)
		if err != nil {
			return nil, err
		}
		figures := r.compare(ours, theirs)
		if r.harder != "" {
			figures = append(figures, figure{unit: r.unit, value: r.rate(ours), against: string(r.harder), baseline: r.rate(hardest)})
		}
		return figures, nil
	})
}

func (r race) measureRival(ctx context.Context, l *lab, opts load.Options) (load.Report, error) {
	s, err := l.startBaseline(ctx, r.rival)
	if err != nil {
		return load.Report{}, err
	}
	defer s.stop()
	opts.Workload, opts.NoLedger, opts.HasQueue = unbatched(opts.Workload), true, r.rival == listener
	report, err := l.load(ctx, s, opts, nil)
	if err == nil && report.Errors > 0 {
		// A baseline that stumbled would flatter every ratio.
		err = fmt.Errorf("%d errors, such as: %w", report.Errors, report.FirstError)
	}
	return report, err
}

// unbatched is what a baseline gets: the recipe is one grab per request by definition.
func unbatched(workload string) string {
	if workload == load.Batch {
		return load.Hot
	}
	return workload
}

func (r race) compare(ours, theirs load.Report) []figure {
	rival := string(r.rival)
	if r.workload == load.Batch {
		rival += ", unbatched"
	}
	figures := []figure{
		{unit: r.unit, value: r.rate(ours), against: rival, baseline: r.rate(theirs), target: r.rateTarget},
		{unit: "p50 ms", value: inMilliseconds(ours.P50), against: rival, baseline: inMilliseconds(theirs.P50)},
		{
			unit: "p99 ms", value: inMilliseconds(ours.P99),
			against: rival, baseline: inMilliseconds(theirs.P99), target: r.p99Target,
		},
	}
	return append(figures, errorFigures(ours)...)
}

func errorFigures(r load.Report) []figure {
	if r.Errors == 0 {
		return nil
	}
	return []figure{{unit: "errors", value: float64(r.Errors)}, {unit: "of which 503", value: float64(r.Shed)}}
}
