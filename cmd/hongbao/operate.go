package main

import (
	"context"
	"fmt"

	"hongbao/internal/app"
)

const heldNotice = "Payments are held and live packets are in doubt, since these books may not know of all that was paid.\n" +
	"Enter what they lack with `hongbao recover FILE --complete`, then run `hongbao resume`."

// say prints what a command did, if it did.
func say(err error, format string, args ...any) error {
	if err == nil {
		fmt.Printf(format+"\n", args...)
	}
	return err
}

type backupCommand struct {
	app.Storage
	File string `arg:"" help:"The zip file to write. It holds the generated secrets too."`
}

func (c *backupCommand) Run(ctx context.Context) error {
	return say(app.Backup(ctx, c.Storage, c.File), "Wrote %s.", c.File)
}

type restoreCommand struct {
	app.Storage
	File string `arg:"" help:"A file that backup wrote."`
}

func (c *restoreCommand) Run(ctx context.Context) error {
	return say(app.Restore(ctx, c.Storage, c.File, showUpgrade()), "Restored into %s.\n%s", c.DataDir, heldNotice)
}

type holdCommand struct{ app.Storage }

func (c *holdCommand) Run(ctx context.Context) error {
	return say(app.Hold(ctx, c.Storage, showUpgrade()), heldNotice)
}

type resumeCommand struct{ app.Storage }

func (c *resumeCommand) Run(ctx context.Context) error {
	return app.WithBooks(ctx, c.Storage, func(books *app.Books) error {
		if err := say(books.Resume(ctx), "Payments and events resume on every node within 2 seconds."); err != nil {
			return err
		}
		return sayDoubtful(ctx, books)
	})
}

func sayDoubtful(ctx context.Context, books *app.Books) error {
	doubtful, err := books.Ledger.CountDoubtful(ctx)
	if doubtful == 0 {
		return err
	}
	return say(err, "%d packets are in doubt, and stay frozen until `hongbao recover FILE --complete` releases them.", doubtful)
}

type zoneCommand struct {
	app.Storage
	Name string `arg:"" help:"An IANA name such as Asia/Shanghai or UTC."`
}

func (c *zoneCommand) Run(ctx context.Context) error {
	return app.WithBooks(ctx, c.Storage, func(books *app.Books) error {
		former, err := books.ChangeZone(ctx, c.Name)
		return say(err, "The zone was %s. Statements and summaries, of past days too, now go by %s.\n"+
			"Nodes with another zone stop: start them with --time-zone %[2]s.", former, c.Name)
	})
}

type migrateCommand struct{ app.Storage }

func (c *migrateCommand) Run(ctx context.Context) error {
	return say(app.Migrate(ctx, c.Storage, showUpgrade()), "The schemas are up to date.")
}
