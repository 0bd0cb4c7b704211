package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"

	"github.com/redis/go-redis/v9"
)

var usualScript = redis.NewScript(grabSource)

// usual is the recipe as it is published: net/http, and go-redis with its defaults.
type usual struct{ redis *redis.Client }

func serveUsual(listener net.Listener, redisURL, databaseURL string) error {
	options, err := redis.ParseURL(redisURL)
	if err != nil {
		return err
	}
	u := usual{redis.NewClient(options)}
	if databaseURL != "" {
		// With a client of its own, the listener never queues behind grabs.
		if err := startListener(context.Background(), redis.NewClient(options), databaseURL); err != nil {
			return err
		}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/packets", u.send)
	mux.HandleFunc("POST /v1/packets/{id}/grab", u.grab)
	mux.HandleFunc("GET /v1/packets/{id}/claims", u.claims)
	mux.HandleFunc("GET /v1/wallets/{id}", u.wallet)
	mux.HandleFunc("GET /metrics", u.metrics)
	return http.Serve(listener, mux) //nolint:gosec // Timeouts would slow the baseline down.
}

func (u usual) send(w http.ResponseWriter, r *http.Request) {
	var p packet
	err := json.NewDecoder(r.Body).Decode(&p)
	if err == nil {
		err = p.deal(func(key string, shares []string) error { return u.redis.LPush(r.Context(), key, shares).Err() })
	}
	u.answer(w, http.StatusCreated, p, err)
}

func (u usual) grab(w http.ResponseWriter, r *http.Request) {
	var request grabRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		u.answer(w, 0, nil, err)
		return
	}
	id := r.PathValue("id")
	reply, err := usualScript.Run(r.Context(), u.redis, grabKeys(id), request.UserID, id).StringSlice()
	if err != nil {
		u.answer(w, 0, nil, err)
		return
	}
	u.answer(w, http.StatusOK, readReply(id, request.UserID, reply), nil)
}

func (u usual) claims(w http.ResponseWriter, r *http.Request) {
	holders, err := u.redis.HGetAll(r.Context(), "holders:"+r.PathValue("id")).Result()
	u.answer(w, http.StatusOK, holders, err)
}

// wallet costs one call, as a cached balance would. The recipe is spared the work of keeping that cache.
func (u usual) wallet(w http.ResponseWriter, r *http.Request) {
	balance, err := u.redis.HGet(r.Context(), "balances", r.PathValue("id")).Int64()
	if errors.Is(err, redis.Nil) {
		err = nil
	}
	u.answer(w, http.StatusOK, map[string]int64{"balance": balance}, err)
}

// metrics gives the queue's length under the name that the load generator waits on.
func (u usual) metrics(w http.ResponseWriter, r *http.Request) {
	queued, err := u.redis.LLen(r.Context(), winsKey).Result()
	if err != nil {
		u.answer(w, 0, nil, err)
		return
	}
	fmt.Fprintf(w, "# TYPE hongbao_unwritten_wins gauge\nhongbao_unwritten_wins %d\n", queued)
}

func (usual) answer(w http.ResponseWriter, status int, body any, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only when the caller has gone.
}
