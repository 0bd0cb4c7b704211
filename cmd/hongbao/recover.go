package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/schollz/progressbar/v3"

	"hongbao/internal/app"
	"hongbao/internal/recovery"
)

type recoverCommand struct {
	app.Storage
	File        *os.File `arg:"" help:"One JSON object a line: events, grab results, deposits and withdrawals. - is standard input."`
	DryRun      bool     `env:"-" help:"Only list what would be entered."`
	Complete    bool     `env:"-" help:"The file has all that was lost: release the packets in doubt."`
	ReleaseGaps bool     `env:"-" help:"With --complete: slots that were given out, and have no claim, were never answered."`
}

func (c *recoverCommand) Run(ctx context.Context) error {
	if c.ReleaseGaps && !c.Complete {
		return errors.New("--release-gaps needs --complete")
	}
	return app.WithBooks(ctx, c.Storage, func(books *app.Books) error {
		summary, err := c.recover(ctx, books)
		if err != nil {
			return err
		}
		if c.DryRun {
			fmt.Printf("Nothing was changed. Without --dry-run, %d records would be entered, if the balances allow, "+
				"and %d packets released.\n", summary.Entered, summary.Released)
		} else {
			fmt.Printf("Entered %d records and released %d packets.\n", summary.Entered, summary.Released)
		}
		if err := sayDoubtful(ctx, books); err != nil || summary.Unreconciled == 0 {
			return err
		}
		fmt.Printf("%d could not be reconciled.\n", summary.Unreconciled)
		return errUnbalanced
	})
}

func (c *recoverCommand) recover(ctx context.Context, books *app.Books) (recovery.Summary, error) {
	size := int64(-1)
	if info, err := c.File.Stat(); err == nil && info.Size() > 0 {
		size = info.Size()
	}
	reading := newBar("reading", size, progressbar.OptionShowBytes(true))
	var entering *progressbar.ProgressBar
	listing := bufio.NewWriter(os.Stdout)
	summary, err := books.Recover(ctx, c.Storage, recovery.Options{
		Evidence: io.TeeReader(c.File, reading), Listing: listing,
		DryRun: c.DryRun, Complete: c.Complete, ReleaseGaps: c.ReleaseGaps,
		Progress: func(done, total int) {
			if entering == nil {
				_ = reading.Finish()
				entering = newBar("entering", int64(total), progressbar.OptionShowCount())
			}
			_ = entering.Set(done)
		},
	})
	_ = reading.Finish()
	return summary, errors.Join(err, listing.Flush())
}
