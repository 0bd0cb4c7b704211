// Command recipe is the usual way to build red packets, as a baseline: net/http, go-redis with
// its defaults, encoding/json, and one Lua call per grab. It checks no credentials, keeps no
// wallets and writes nothing to disk; nobody reads its queue of wins.
package main

import (
	"fmt"
	"net"
	"net/http"

	"github.com/alecthomas/kong"
	"github.com/redis/go-redis/v9"
)

type command struct {
	Listen   string `default:"127.0.0.1:0" help:"Address to serve on."`
	RedisURL string `required:"" help:"Redis that holds the packets."`
}

func main() {
	cli := kong.Parse(&command{})
	cli.FatalIfErrorf(cli.Run())
}

func (c *command) Run() error {
	options, err := redis.ParseURL(c.RedisURL)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return err
	}
	h := handlers{redis.NewClient(options)}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/packets", h.send)
	mux.HandleFunc("POST /v1/packets/{id}/grab", h.grab)
	fmt.Printf("The recipe is listening on http://%s\n", listener.Addr())
	return http.Serve(listener, mux) //nolint:gosec // Timeouts would slow the baseline down.
}
