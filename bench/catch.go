package main

import (
	"context"
	"fmt"

	"hongbao/internal/load"
)

// catchersPerSecond sizes the crowd so that each user taps several drops: tokens are both new and seen before.
const catchersPerSecond = 12_500

// rushOptions is a rain that users with tokens tap as fast as they can, with the server's guards on.
func (l *lab) rushOptions(users int, winChance float64, maxWins int) load.Options {
	opts := l.loadOptions(load.Rain)
	opts.RainOptions = load.RainOptions{Rush: true, Users: users, Taps: 1, WinChance: winChance, MaxWins: maxWins}
	return opts
}

func measureCatches(ctx context.Context, l *lab) ([]figure, error) {
	catches := race{rival: recipe, unit: "catches/s", rate: load.Report.AnswerRate, rateTarget: atLeast(2)}
	theirs, err := catches.measureRival(ctx, l, l.loadOptions(load.Hot))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", recipe, err)
	}
	theirs.Refusals = 0 // The recipe is measured by its wins.
	opts := l.rushOptions(int(catchersPerSecond*l.Burst.Seconds()), 0.1, 3)
	return l.onEachSetup(ctx, func(s *server) ([]figure, error) {
		ours, err := l.load(ctx, s, opts, nil)
		return append(catches.compare(ours, theirs),
			figure{unit: "wins/s", value: ours.WinRate()},
			figure{unit: "taps per user", value: float64(ours.Catches) / float64(opts.Users)},
		), err
	})
}
