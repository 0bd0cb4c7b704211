package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"hongbao/internal/load"
)

const settledUnit = "settled wins/s"

var sustainedTargets = map[string]target{
	load.Chat:  atLeastOn(1.5, 1.1),
	load.Small: atLeastOn(1.4, 1.1),
	load.Hot:   atLeastOn(2, 1.5),
	load.Batch: atLeastOn(6, 4.5),
}

// measureSustained runs each load for --sustain, with the clock running until all deferred writing is done.
func measureSustained(ctx context.Context, l *lab) (all []figure, err error) {
	s := sustained{l, map[rivalRun]load.Report{}}
	loadsPerLedger := 1
	if l.Preload > 0 {
		loadsPerLedger = len(l.Loads) // Filling a ledger takes longer than the loads do.
	}
	for workloads := range slices.Chunk(l.Loads, loadsPerLedger) {
		if err := s.measureRivals(ctx, workloads); err != nil {
			return all, err
		}
		figures, err := l.onEachSetup(ctx, func(ours *server) ([]figure, error) {
			return s.measure(ctx, ours, workloads)
		})
		if all = append(all, figures...); err != nil {
			return all, err
		}
	}
	return all, nil
}

// sustained is one round of the row.
type sustained struct {
	*lab
	theirs map[rivalRun]load.Report
}

type rivalRun struct {
	rival    baseline
	workload string
}

func (s sustained) rivals() []baseline {
	if s.Listener {
		return []baseline{recipe, listener}
	}
	return []baseline{recipe}
}

// measureRivals leaves out what it has measured already, so hot and batch share one run.
func (s sustained) measureRivals(ctx context.Context, workloads []string) (err error) {
	for _, workload := range workloads {
		for _, rival := range s.rivals() {
			run := rivalRun{rival, unbatched(workload)}
			if _, measured := s.theirs[run]; measured {
				continue
			}
			opts := s.sustainedOptions(run.workload)
			if s.theirs[run], err = (race{rival: rival}).measureRival(ctx, s.during(workload), opts); err != nil {
				return fmt.Errorf("%s, %s: %w", workload, rival, err)
			}
		}
	}
	return nil
}

func (s sustained) measure(ctx context.Context, server *server, workloads []string) (figures []figure, err error) {
	if err := s.preload(ctx, server); err != nil {
		return nil, fmt.Errorf("preload: %w", err)
	}
	for _, workload := range workloads {
		ours, err := s.during(workload).load(ctx, server, s.sustainedOptions(workload), nil)
		if err != nil {
			return figures, fmt.Errorf("%s: %w", workload, err)
		}
		figures = append(figures, inRow("sustained "+workload, s.compare(workload, ours))...)
	}
	return figures, nil
}

func (s sustained) compare(workload string, ours load.Report) (figures []figure) {
	for _, rival := range s.rivals() {
		theirs := s.theirs[rivalRun{rival, unbatched(workload)}]
		f := figure{unit: settledUnit, value: ours.SettledRate(), against: string(rival), baseline: settledRate(theirs)}
		// A preloaded ledger is judged against a run on an empty one instead.
		if rival == recipe && s.Preload == 0 {
			f.target = sustainedTargets[workload]
		}
		figures = append(figures, f)
	}
	tail := ours.SettledAfter - ours.Elapsed
	figures = append(figures, figure{unit: "written after the last answer, s", value: tail.Seconds()})
	return append(figures, errorFigures(ours)...)
}

// settledRate credits the recipe, which settles nothing, with every win that it answered.
func settledRate(r load.Report) float64 {
	if r.SettledAfter == 0 {
		return r.WinRate()
	}
	return r.SettledRate()
}

func (l *lab) sustainedOptions(workload string) load.Options {
	opts := l.loadOptions(workload)
	opts.Duration, opts.MaxGrabs = l.Sustain, 500_000_000
	return opts
}

// preload gives --preload users a claim each. The loads number their users alike, so they meet these wallets again.
func (l *lab) preload(ctx context.Context, s *server) error {
	unprofiled := *s
	unprofiled.pprofAddress = ""
	opts := l.loadOptions(load.Batch)
	opts.Connections, opts.BatchSize, opts.Duration, opts.SkipCheck = 16, 1000, time.Hour, true
	for opts.MaxGrabs = l.Preload; opts.MaxGrabs > 0; {
		report, err := l.during("preload").load(ctx, &unprofiled, opts, nil)
		if err != nil {
			return err
		}
		opts.MaxGrabs -= report.Settled // What was shed is made up for.
	}
	return nil
}
