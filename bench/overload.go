package main

import (
	"context"
	"errors"
	"fmt"

	"hongbao/internal/load"
)

const (
	overloadFactor      = 3
	floodUsers          = 100_000
	noCap               = 1_000_000
	openLoopConnections = 4000
)

// floodOptions is a rain in which every catch wins, so that each one needs the stores.
func (l *lab) floodOptions() load.Options { return l.rushOptions(floodUsers, 1, noCap) }

func (l *lab) openLoopOptions(peak load.Report) load.Options {
	opts := l.floodOptions()
	opts.Connections, opts.OpenLoopRate = openLoopConnections, overloadFactor*peak.WinRate()
	return opts
}

// flooded is what a flood did, and the most memory that the server held up to its end.
type flooded struct {
	load.Report
	peakRSS float64
}

// flood uses a fresh server, so that no flood inherits the tables or the memory of another.
func (l *lab) flood(ctx context.Context, stores setup, name string, opts load.Options) (f flooded, err error) {
	s, err := l.startHongbao(ctx, stores)
	if err != nil {
		return f, err
	}
	defer s.stop()
	s.name += "-" + name
	var rssErr error
	f.Report, err = l.load(ctx, s, opts, func(stage load.Stage) {
		if stage == load.Closing {
			f.peakRSS, rssErr = statusBytes(s.pid, "VmHWM")
		}
	})
	return f, errors.Join(err, rssErr)
}

func measureOverload(ctx context.Context, l *lab) (all []figure, err error) {
	for _, stores := range l.Setups {
		figures, err := l.overload(ctx, stores)
		if err != nil {
			return all, fmt.Errorf("%s: %w", stores, err)
		}
		for _, f := range figures {
			f.setup = stores
			all = append(all, f)
		}
	}
	return all, nil
}

func (l *lab) overload(ctx context.Context, stores setup) ([]figure, error) {
	opts := l.floodOptions()
	peak, err := l.flood(ctx, stores, "peak", opts)
	if err != nil {
		return nil, err
	}
	opts.Connections *= overloadFactor
	crowded, err := l.flood(ctx, stores, "connections", opts)
	if err != nil {
		return nil, err
	}
	paced, err := l.flood(ctx, stores, "open-loop", l.openLoopOptions(peak.Report))
	return append(crowded.against(peak, "3x connections"), paced.against(peak, "open loop")...), err
}

func (f flooded) against(peak flooded, name string) []figure {
	return []figure{
		{unit: name + ": offered/s", value: f.OfferedRate(), against: "peak", baseline: peak.WinRate()},
		{unit: name + ": wins/s", value: f.WinRate(), against: "peak", baseline: peak.WinRate(), target: atLeast(0.8)},
		{unit: name + ": 503s", value: float64(f.Shed)},
		{unit: name + ": other errors", value: float64(f.Errors - f.Shed)},
		{unit: name + ": p99 ms", value: f.P99.Seconds() * 1000, against: "at peak", baseline: peak.P99.Seconds() * 1000},
		{unit: name + ": peak RSS, MB", value: f.peakRSS / megabyte, against: "at peak", baseline: peak.peakRSS / megabyte},
	}
}
