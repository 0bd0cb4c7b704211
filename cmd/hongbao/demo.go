package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"hongbao/client"
	"hongbao/internal/app"
)

type demoCommand struct {
	Listen string `default:"127.0.0.1:8888" help:"Address to serve on."`
}

func (c *demoCommand) Run(ctx context.Context) (err error) {
	folder, err := os.MkdirTemp("", "hongbao-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	// Only the address is taken from the environment, so that a demo can never reach real data.
	config := app.DefaultConfig()
	config.DataDir, config.Listen, config.Playground = folder, c.Listen, true
	server, err := app.Start(ctx, config, currentVersion(), app.NewLogger(os.Stderr))
	if err != nil {
		return err
	}
	if err := introduce(ctx, server); err != nil {
		return errors.Join(err, server.Stop())
	}
	return server.Wait(ctx)
}

func introduce(ctx context.Context, server *app.Server) error {
	api := client.New(server.URL, server.APIKey)
	if _, err := api.Deposit(ctx, client.Transfer{UserID: "alice", Amount: 100_000}); err != nil {
		return err
	}
	if _, err := api.Deposit(ctx, client.Transfer{UserID: "campaigns", Amount: 100_000_000}); err != nil { // for the console
		return err
	}
	sent, err := api.Send(ctx, client.SendRequest{SenderID: "alice", Amount: 8888, Count: 8, Message: "恭喜发财，大吉大利"})
	if err != nil {
		return err
	}
	fmt.Printf(`Hongbao is listening on %[1]s

Play in your browser:
  %[1]s/playground#key=%[4]s
Run a campaign from the console:
  %[5]s

Or use curl. alice sent a packet of ¥88.88 in 8 shares. Grab one as bob, then as anyone else:
  curl %[2]s %[1]s/v1/packets/%[3]s/grab -d '{"user_id":"bob"}'
See who got what:
  curl %[2]s %[1]s/v1/packets/%[3]s/claims
See bob's wallet:
  curl %[2]s %[1]s/v1/wallets/bob

Ctrl-C stops the demo and deletes its data.
`, server.URL, curlKey(server), sent.ID, server.APIKey, server.SetUpLink)
	return nil
}
