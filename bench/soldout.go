package main

import (
	"context"
	"fmt"

	"hongbao/internal/load"
)

const largeShares = 50_000

func measureSoldOut(ctx context.Context, l *lab) ([]figure, error) {
	small := race{workload: load.SoldOut, rival: ceiling, unit: "refusals/s", rate: load.Report.RefusalRate, rateTarget: atLeast(0.8)}
	opts := l.loadOptions(load.SoldOut)
	theirs, err := small.measureRival(ctx, l, opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ceiling, err)
	}
	large := opts
	large.Shares = largeShares
	return l.onEachSetup(ctx, func(s *server) ([]figure, error) {
		ours, err := l.load(ctx, s, opts, nil)
		if err != nil {
			return nil, err
		}
		figures := small.compare(ours, theirs)
		s.name += "-large"
		ours, err = l.load(ctx, s, large, nil)
		return append(figures, figure{
			unit: "refusals/s, 50,000 shares", value: ours.RefusalRate(), against: string(ceiling), baseline: theirs.RefusalRate(),
			target: small.rateTarget,
		}), err
	})
}
