package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"sync"
	"time"

	"hongbao/internal/load"
)

// measureChatLatency paces the chat at half its peak. The peak is measured without a webhook, which could only lower it.
func measureChatLatency(ctx context.Context, l *lab) ([]figure, error) {
	return l.onEachSetup(ctx, func(plain *server) ([]figure, error) {
		peak := l.ChatPeak
		if peak == 0 {
			opts := l.sustainedOptions(load.Chat)
			opts.SkipCheck = true
			report, err := l.during("peak").load(ctx, plain, opts, nil)
			if err != nil {
				return nil, err
			}
			peak = report.SettledRate()
		}
		plain.stop()
		return l.paceChat(ctx, setup(plain.name), peak/2)
	})
}

func (l *lab) paceChat(ctx context.Context, stores setup, pace float64) ([]figure, error) {
	var delays eventDelays
	key := []byte(rand.Text())
	hook := startWebhook(key, delays.note)
	defer hook.Close()
	s, err := l.startHongbao(ctx, stores, webhookArgs(hook.URL, key)...)
	if err != nil {
		return nil, err
	}
	defer s.stop()
	opts := l.sustainedOptions(load.Chat)
	opts.ChatPace = pace
	report, err := l.load(ctx, s, opts, nil)
	if err != nil {
		return nil, err
	}
	if err := hook.awaitClaims(report.Wins); err != nil {
		return nil, err
	}
	events := delays.latency()
	return append([]figure{
		// A server that falls behind the pace is asked less, and its latencies then mean little.
		{unit: winsUnit, value: report.WinRate(), against: "half the peak", baseline: pace, target: atLeast(0.95)},
		{unit: "grab p99 ms", value: inMilliseconds(report.P99)},
		{unit: "read p99 ms", value: inMilliseconds(report.Reads.P99), target: under(10)},
		{unit: "send p99 ms", value: inMilliseconds(report.Sends.P99), target: under(50)},
		{unit: "event p99 ms", value: inMilliseconds(events.P99), target: under(1000)},
		{unit: "slowest event, ms", value: inMilliseconds(events.Max), target: under(1000)},
	}, errorFigures(report)...), nil
}

// eventDelays are the times from each event's created_at to its arrival.
type eventDelays struct {
	mu           sync.Mutex
	microseconds []uint32
}

// note only scans the delivery, since decoding it would take the cores that the server is measured on.
func (d *eventDelays) note(delivery []byte) error {
	now := time.Now()
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, event := range bytes.Split(delivery, []byte(`"created_at":"`))[1:] {
		text, _, _ := bytes.Cut(event, []byte(`"`))
		var created time.Time
		if err := created.UnmarshalText(text); err != nil {
			return err
		}
		d.microseconds = append(d.microseconds, uint32(max(0, now.Sub(created).Microseconds())))
	}
	return nil
}

func (d *eventDelays) latency() load.Latency {
	d.mu.Lock()
	defer d.mu.Unlock()
	return load.LatencyOf(d.microseconds)
}
