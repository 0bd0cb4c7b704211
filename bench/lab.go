package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"hongbao/internal/load"
)

// lab is what every row works with.
type lab struct {
	flags
	dir   string // holds the built programs and Hongbao's data folders
	label string // the row and round under way
}

func (l *lab) build(ctx context.Context, programs ...string) error {
	args := append([]string{"build", "-trimpath", "-o", l.dir}, programs...)
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0") // as a release is built
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
}

// onEachSetup starts a fresh Hongbao on each chosen set-up in turn, and labels the figures with it.
func (l *lab) onEachSetup(ctx context.Context, measure func(*server) ([]figure, error)) ([]figure, error) {
	var all []figure
	for _, setup := range l.Setups {
		s, err := l.startHongbao(ctx, setup)
		if err != nil {
			return all, fmt.Errorf("%s: %w", setup, err)
		}
		figures, err := measure(s)
		s.stop()
		if err != nil {
			return all, fmt.Errorf("%s: %w", setup, err)
		}
		for _, f := range figures {
			f.setup = setup
			all = append(all, f)
		}
	}
	return all, nil
}

// during names a part of a row, in the log and in profiles.
func (l *lab) during(part string) *lab {
	named := *l
	named.label += "-" + part
	return &named
}

func (l *lab) loadOptions(workload string) load.Options {
	return load.Options{
		Workload: workload, Connections: l.Connections, Duration: l.Burst, MaxGrabs: 50_000_000,
		BatchSize: l.BatchSize, IDs: l.IDs, Currency: "CNY", SkipCheck: l.SkipCheck,
	}
}

// load measures s, profiles it if asked to, and logs the outcome. onStage may be nil.
func (l *lab) load(ctx context.Context, s *server, opts load.Options, onStage func(load.Stage)) (load.Report, error) {
	opts.URL, opts.APIKey = s.url, s.apiKey
	opts.TokenSecret = []string{s.tokenSecret}
	awaitProfile := func() error { return nil }
	report, err := load.Measure(ctx, opts, func(stage load.Stage) {
		if stage == load.Grabbing && s.pprofAddress != "" {
			awaitProfile = l.startProfile(ctx, s, opts.Duration)
		}
		if onStage != nil {
			onStage(stage)
		}
	})
	if report.Elapsed > 0 {
		fmt.Fprintf(os.Stderr, "== %s, %s\n%s\n", l.label, s.name, report)
	}
	return report, errors.Join(err, awaitProfile())
}
