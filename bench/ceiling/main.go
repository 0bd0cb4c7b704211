// Command ceiling is the baseline that does no work: a fasthttp handler that decodes a grab
// and encodes "sold_out". It shows what HTTP and JSON alone cost on this machine.
package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"

	"github.com/alecthomas/kong"
	"github.com/valyala/fasthttp"
)

type command struct {
	Listen string `default:"127.0.0.1:0" help:"Address to serve on."`
}

type result struct {
	Outcome  string `json:"outcome"`
	PacketID string `json:"packet_id"`
	UserID   string `json:"user_id"`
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
	fmt.Printf("The ceiling is listening on http://%s\n", listener.Addr())
	return fasthttp.Serve(listener, handle)
}

func handle(ctx *fasthttp.RequestCtx) {
	path, isGrab := bytes.CutSuffix(ctx.Path(), []byte("/grab"))
	if !isGrab { // The load generator sends a packet first.
		answer(ctx, fasthttp.StatusCreated, map[string]string{"id": rand.Text()})
		return
	}
	var request struct {
		UserID string `json:"user_id"`
	}
	if err := json.Unmarshal(ctx.PostBody(), &request); err != nil {
		ctx.Error(err.Error(), fasthttp.StatusBadRequest)
		return
	}
	id := bytes.TrimPrefix(path, []byte("/v1/packets/"))
	answer(ctx, fasthttp.StatusOK, &result{Outcome: "sold_out", PacketID: string(id), UserID: request.UserID})
}

func answer(ctx *fasthttp.RequestCtx, status int, body any) {
	ctx.SetContentType("application/json")
	ctx.SetStatusCode(status)
	_ = json.NewEncoder(ctx).Encode(body) // Writing to the response buffer cannot fail.
}
