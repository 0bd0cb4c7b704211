// Groupchat is a chat server that keeps its own wallets, and lets Hongbao split and hand out its red packets.
// docs/integrating.md walks through it.
package main

import (
	"cmp"
	"database/sql"
	_ "embed" // the schema
	"log"
	"net/http"
	"os"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	_ "modernc.org/sqlite" // registers "sqlite"

	"hongbao/client"
)

//go:embed schema.sql
var schema string

type chat struct {
	db       *sql.DB
	hongbao  *client.Client
	webhook  *standardwebhooks.Webhook
	delivery sync.Mutex
}

func main() {
	db, err := sql.Open("sqlite", "chat.db?_pragma=synchronous(FULL)")
	if err != nil {
		log.Fatal(err)
	}
	db.SetMaxOpenConns(1) // SQLite has one writer
	if _, err := db.Exec(schema); err != nil {
		log.Fatal(err)
	}
	secret := os.Getenv("HONGBAO_WEBHOOK_SECRET")
	webhook, err := standardwebhooks.NewWebhook(secret)
	if err != nil || secret == "" {
		log.Fatal("HONGBAO_WEBHOOK_SECRET must be the whsec_ secret that Hongbao signs with")
	}
	c := &chat{db: db, webhook: webhook, hongbao: client.New(os.Getenv("HONGBAO_URL"), os.Getenv("HONGBAO_API_KEY"))}
	go c.resendForever()

	server := &http.Server{Addr: cmp.Or(os.Getenv("CHAT_LISTEN"), "127.0.0.1:8080"), Handler: c.routes(), ReadTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
