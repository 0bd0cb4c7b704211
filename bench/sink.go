package main

import (
	"context"
	"crypto/rand"
	"time"

	"hongbao/internal/load"
)

const sinkRun = 20 * time.Second

// measureSink holds single grabs with a webhook that verifies every request against the same without one.
func measureSink(ctx context.Context, l *lab) ([]figure, error) {
	opts := l.loadOptions(load.Hot)
	opts.Duration, opts.SkipCheck = sinkRun, true // the count of events is this row's check
	return l.onEachSetup(ctx, func(plain *server) ([]figure, error) {
		without, err := l.load(ctx, plain, opts, nil)
		if plain.stop(); err != nil {
			return nil, err
		}
		key := []byte(rand.Text())
		hook := startWebhook(key, func([]byte) error { return nil })
		defer hook.Close()
		s, err := l.startHongbao(ctx, setup(plain.name), webhookArgs(hook.URL, key)...)
		if err != nil {
			return nil, err
		}
		defer s.stop()
		with, err := l.load(ctx, s, opts, nil)
		if err != nil {
			return nil, err
		}
		settledAt := time.Now()
		err = hook.awaitClaims(with.Wins)
		return []figure{
			{unit: "wins/s", value: with.WinRate(), against: "no sink", baseline: without.WinRate(), target: atLeast(0.9)},
			{unit: "last event after settlement, s", value: time.Since(settledAt).Seconds(), target: under(2)},
		}, err
	})
}
