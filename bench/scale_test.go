package main

import (
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestScaleTimesEveryRouteAndCommand(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("memory is read from /proc")
	}
	l := &lab{flags: flags{Shrink: 10}, dir: t.TempDir()}
	if err := l.build(t.Context(), "hongbao/cmd/hongbao"); err != nil {
		t.Fatal(err)
	}
	s, err := l.startHongbao(t.Context(), sqlite)
	if err != nil {
		t.Fatal(err)
	}
	defer s.stop()
	if _, err := l.scale(t.Context(), s, 1); err != nil {
		t.Error(err)
	}
}

func TestGapsAreRankedByHowFarTheyPassTheirLimits(t *testing.T) {
	result := func(name string, p promise, ms [3]float64, lastMegabytes float64) scaleResult {
		r := scaleResult{scaleCase: scaleCase{name: name, promise: p}}
		for step := range ms {
			r.costs[step].elapsed = time.Duration(ms[step] * float64(time.Millisecond))
		}
		r.costs[2].bytes = lastMegabytes * megabyte
		return r
	}
	var got []string
	for _, g := range rankGaps([]scaleResult{
		result("linear", linear, [3]float64{2, 23, 270}, 90),
		result("steep at first", linear, [3]float64{2, 26, 27}, 0),
		result("greedy", linear, [3]float64{2, 20, 200}, 200),
		result("noise", flat, [3]float64{0.1, 0.3, 0.9}, 0),
		result("growing", flat, [3]float64{1, 5, 50}, 0),
		result("stalling", unstalled, [3]float64{150, 20, 20}, 0),
	}) {
		got = append(got, g.name)
	}
	if want := []string{"growing", "greedy", "stalling", "steep at first"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSoakFailsOnlyForGrowthAfterTheFirstThird(t *testing.T) {
	run := soakRun{setup: sqlite}
	for i := range soakSamples {
		warmingUp, leaking := float64(min(i, soakSamples/3)), float64(100+i)
		run.samples = append(run.samples, soakSample{warmingUp, warmingUp, leaking})
	}
	if _, growth := run.judge(); growth == nil || !strings.Contains(growth.Error(), "goroutines") || strings.Contains(growth.Error(), "MB") {
		t.Errorf("got %v, want only the goroutines", growth)
	}
}
