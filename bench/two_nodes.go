package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hongbao/internal/load"
)

// measureTwoNodes spreads each load over two nodes, while probes win on one and at once ask the other.
func measureTwoNodes(ctx context.Context, l *lab) ([]figure, error) {
	shared := *l
	shared.Setups = slices.DeleteFunc(slices.Clone(l.Setups), func(s setup) bool { return s == sqlite })
	if len(shared.Setups) == 0 {
		return nil, errors.New("two nodes need mariadb or postgres in --setups")
	}
	return shared.onEachSetup(ctx, func(first *server) (figures []figure, err error) {
		second, err := l.startSecondNode(ctx, first)
		if err != nil {
			return nil, err
		}
		defer second.stop()
		for _, workload := range l.Loads {
			measured, err := l.during(workload).loadAndProbe(ctx, first, second, workload)
			if figures = append(figures, inRow("two-nodes "+workload, measured)...); err != nil {
				return figures, fmt.Errorf("%s: %w", workload, err)
			}
		}
		return figures, nil
	})
}

func (l *lab) loadAndProbe(ctx context.Context, first, second *server, workload string) ([]figure, error) {
	probes, err := newProber(ctx, first, second)
	if err != nil {
		return nil, err
	}
	opts := l.sustainedOptions(workload)
	opts.OtherNodes = []string{second.url}
	report, err := l.load(ctx, first, opts, func(stage load.Stage) {
		switch stage {
		case load.Grabbing:
			probes.start(ctx)
		case load.Settling, load.Closing:
			probes.stop()
		default:
		}
	})
	if err := errors.Join(err, probes.wait()); err != nil {
		return nil, err
	}
	return append([]figure{
		{unit: settledUnit, value: report.SettledRate()},
		{unit: "probes that saw their win", value: float64(probes.passed.Load())},
		{unit: "probes shed with 503", value: float64(probes.shed.Load())},
	}, errorFigures(report)...), nil
}
