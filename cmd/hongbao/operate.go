package main

import (
	"context"
	"fmt"

	"hongbao/internal/app"
)

const heldNotice = "Grabs, refunds and events are held, since these books may not know of payments that were made.\n" +
	"Start the server, put right what happened after the backup, then run `hongbao resume`."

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
	return say(app.Restore(ctx, c.Storage, c.File), "Restored into %s.\n%s", c.DataDir, heldNotice)
}

type holdCommand struct{ app.Storage }

func (c *holdCommand) Run(ctx context.Context) error {
	return say(app.Hold(ctx, c.Storage), heldNotice)
}

type resumeCommand struct{ app.Storage }

func (c *resumeCommand) Run(ctx context.Context) error {
	err := app.WithBooks(ctx, c.Storage, func(books *app.Books) error { return books.Resume(ctx) })
	return say(err, "Grabs, refunds and events resume on every node within 2 seconds.")
}

type migrateCommand struct{ app.Storage }

func (c *migrateCommand) Run(ctx context.Context) error {
	return say(app.Migrate(ctx, c.Storage), "The schemas are up to date.")
}
