package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hongbao/internal/app"
	"hongbao/internal/operator"
)

type operatorCommand struct {
	Link   operatorLink   `cmd:"" help:"Print a single-use link that adds an operator, or gives one a new password."`
	List   operatorList   `cmd:"" help:"List the operators."`
	Remove operatorRemove `cmd:"" help:"Take an operator's access away."`
}

type operatorLink struct {
	app.Storage
	URL string `default:"http://127.0.0.1:8888" help:"Where a browser reaches the server."`
}

func (c *operatorLink) Run(ctx context.Context) error {
	return app.WithBooks(ctx, c.Storage, func(books *app.Books) error {
		link, err := operator.NewLink(ctx, books.Ledger.Admin)
		return say(err, "%s%s", strings.TrimSuffix(c.URL, "/"), link)
	})
}

type operatorList struct{ app.Storage }

func (c *operatorList) Run(ctx context.Context) error {
	return app.WithBooks(ctx, c.Storage, func(books *app.Books) error {
		names, err := books.Ledger.Admin.Operators(ctx)
		return say(err, "%s", strings.Join(names, "\n"))
	})
}

type operatorRemove struct {
	app.Storage
	Name string `arg:"" help:"The operator's name."`
}

func (c *operatorRemove) Run(ctx context.Context) error {
	return app.WithBooks(ctx, c.Storage, func(books *app.Books) error {
		name := operator.Name(c.Name)
		names, err := books.Ledger.Admin.Operators(ctx)
		if err == nil && !slices.Contains(names, name) {
			err = fmt.Errorf("there is no operator %q", name)
		}
		if err == nil {
			err = books.Ledger.Admin.RemoveOperator(ctx, app.CommandActor, name)
		}
		return say(err, "Removed %s.", name)
	})
}
