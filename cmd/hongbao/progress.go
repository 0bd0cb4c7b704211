package main

import (
	"log/slog"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"hongbao/internal/upgrade"
)

func onTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

// newBar shows progress on a terminal, and nothing anywhere else.
func newBar(stage string, total int64, unit progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total, unit, progressbar.OptionSetDescription(stage),
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(onTerminal()),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
}

// showUpgrade shows a bar for each step on a terminal, and log lines anywhere else.
func showUpgrade() upgrade.Progress {
	if !onTerminal() {
		return upgrade.LogTo(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	}
	bars := map[string]*progressbar.ProgressBar{}
	return func(step string, done, total int64) {
		if bars[step] == nil {
			bars[step] = newBar(step, total, progressbar.OptionShowCount())
		}
		_ = bars[step].Set64(done)
	}
}
