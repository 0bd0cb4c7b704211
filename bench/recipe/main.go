// Command recipe is the usual way to build red packets, as a baseline: one Lua call per grab. It checks no
// credentials, keeps no wallets and writes nothing to disk; nobody reads its queue of wins,
// unless --database-url adds a listener.
package main

import (
	"fmt"
	"net"

	"github.com/alecthomas/kong"
)

type command struct {
	Listen      string `default:"127.0.0.1:0" help:"Address to serve on."`
	RedisURL    string `required:"" help:"Redis that holds the packets."`
	DatabaseURL string `xor:"fast" help:"An empty MariaDB database, into which a listener writes claims and wallets."`
	Fast        bool   `xor:"fast" help:"Use fasthttp and rueidis instead of net/http and go-redis."`
}

func main() {
	cli := kong.Parse(&command{})
	cli.FatalIfErrorf(cli.Run())
}

func (c *command) Run() error {
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return err
	}
	fmt.Printf("The recipe is listening on http://%s\n", listener.Addr())
	if c.Fast {
		return serveFast(listener, c.RedisURL)
	}
	return serveUsual(listener, c.RedisURL, c.DatabaseURL)
}
