package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"hongbao/internal/app"
)

type serveCommand struct{ app.Config }

func (c *serveCommand) Run(ctx context.Context) error {
	server, err := app.Start(ctx, c.Config, currentVersion(), app.NewLogger(os.Stderr))
	if err != nil {
		return err
	}
	greeting := "Hongbao is listening on " + server.URL + "\n"
	if server.APIKeyPath != "" {
		greeting += "The API key is in " + server.APIKeyPath + "\n"
	}
	if server.SetUpLink != "" {
		greeting += "Set up the console with this single-use link: " + server.SetUpLink + "\n"
	}
	fmt.Printf("%sTry it:\n  curl %s %s/v1/wallets/alice%s\n", greeting, curlKey(server), server.URL, c.currencyQuery())
	return server.Wait(ctx)
}

// currencyQuery names the first currency, unless it is the one that requests default to.
func (c *serveCommand) currencyQuery() string {
	code, _, _ := strings.Cut(strings.Join(c.Currencies, ""), ":")
	if code = strings.TrimSpace(code); strings.EqualFold(code, "CNY") {
		return ""
	}
	return " -G -d currency=" + code
}

// curlKey is the header for a printed curl line. The key itself stays off the terminal and out of logs.
func curlKey(server *app.Server) string {
	if server.APIKeyPath == "" {
		return `-H "Authorization: Bearer $HONGBAO_API_KEY"`
	}
	path, err := filepath.Abs(server.APIKeyPath)
	if err != nil {
		path = server.APIKeyPath
	}
	return `-H "Authorization: Bearer $(head -n 1 '` + strings.ReplaceAll(path, "'", `'\''`) + `')"`
}
