package main

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"hongbao/internal/load"
)

const chatConnections = 16

// measureIsolation grabs ten-share packets on a quiet server, and again while a rain gets three times what it can take.
func measureIsolation(ctx context.Context, l *lab) ([]figure, error) {
	chat := l.loadOptions(load.Small)
	chat.Connections = chatConnections
	return l.onEachSetup(ctx, func(s *server) ([]figure, error) {
		s.pprofAddress = "" // Two loads at once cannot both be profiled.
		quiet, err := l.load(ctx, s, chat, nil)
		if err != nil {
			return nil, err
		}
		peak, err := l.load(ctx, s, l.floodOptions(), nil)
		if err != nil {
			return nil, err
		}
		flood, busy, err := l.loadTogether(ctx, s, l.openLoopOptions(peak), chat)
		// A send that failed counts as a failed grab.
		succeeded := float64(busy.Wins) / float64(busy.Wins+busy.Refusals+busy.Errors)
		return []figure{
			{unit: "small grabs that succeed, %", value: 100 * succeeded, target: noLessThan(99)},
			{unit: "small grabs/s", value: busy.WinRate(), against: "quiet", baseline: quiet.WinRate()},
			{unit: "small p99 ms", value: busy.P99.Seconds() * 1000, against: "quiet", baseline: quiet.P99.Seconds() * 1000},
			{unit: "flood offered/s", value: flood.OfferedRate(), against: "peak", baseline: peak.WinRate()},
		}, err
	})
}

// loadTogether holds the second load, ready to go, until the first one starts.
func (l *lab) loadTogether(ctx context.Context, s *server, first, second load.Options) (a, b load.Report, err error) {
	held, release := context.WithCancel(ctx)
	var beside errgroup.Group
	beside.Go(func() (err error) {
		b, err = l.load(ctx, s, second, func(stage load.Stage) {
			if stage == load.Grabbing {
				<-held.Done()
			}
		})
		return err
	})
	a, err = l.load(ctx, s, first, func(stage load.Stage) {
		if stage == load.Grabbing {
			release()
		}
	})
	release()
	err = errors.Join(err, beside.Wait())
	return a, b, err
}
