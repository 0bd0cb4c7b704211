package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"hongbao/internal/app"
	"hongbao/internal/load"
)

type benchCommand struct {
	load.Options
	Key     []string `name:"api-key" secret:"" placeholder:"KEY" help:"The server's key; by default the one generated in --data-dir."`
	DataDir string   `default:"./hongbao-data" help:"The server's data folder."`
}

func (c *benchCommand) Run(ctx context.Context) (err error) {
	if len(c.Key) == 0 {
		if c.Key, err = app.ReadSecretFile(filepath.Join(c.DataDir, app.APIKeyFile)); err != nil {
			return fmt.Errorf("give the server's --api-key or --data-dir: %w", err)
		}
	}
	c.APIKey = c.Key[0]
	return load.Run(ctx, c.Options, os.Stdout, os.Stderr)
}
