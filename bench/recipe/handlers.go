package main

import (
	cryptorand "crypto/rand"
	_ "embed"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

const sharesPerPush = 10_000

//go:embed grab.lua
var grabSource string

var grabScript = redis.NewScript(grabSource)

type handlers struct{ redis *redis.Client }

type packet struct {
	ID       string `json:"id"`
	SenderID string `json:"sender_id"`
	Amount   int64  `json:"amount"`
	Count    int64  `json:"count"`
}

type result struct {
	Outcome        string `json:"outcome"`
	PacketID       string `json:"packet_id"`
	UserID         string `json:"user_id"`
	ClaimID        string `json:"claim_id,omitempty"`
	Amount         int64  `json:"amount,omitempty"`
	RemainingCount int64  `json:"remaining_count,omitempty"`
}

// send splits the packet by the double mean, and pushes the shares to a list.
func (h handlers) send(w http.ResponseWriter, r *http.Request) {
	var p packet
	if err := json.NewDecoder(r.Body).Decode(&p); err != nil || p.Count < 1 || p.Amount < p.Count {
		http.Error(w, "want a count, and an amount of at least that", http.StatusBadRequest)
		return
	}
	p.ID = cryptorand.Text()
	shares := make([]any, 0, min(p.Count, sharesPerPush))
	for left, rest := p.Count, p.Amount; left > 0; left-- {
		amount := rest
		if left > 1 {
			amount = 1 + rand.Int64N(2*(rest/left)-1) //nolint:gosec // The cheap generator favours the baseline.
		}
		rest -= amount
		shares = append(shares, strconv.FormatInt(left-1, 10)+":"+strconv.FormatInt(amount, 10))
		if len(shares) == sharesPerPush || left == 1 {
			if err := h.redis.LPush(r.Context(), "shares:"+p.ID, shares...).Err(); err != nil {
				http.Error(w, err.Error(), http.StatusServiceUnavailable)
				return
			}
			shares = shares[:0]
		}
	}
	answer(w, http.StatusCreated, p)
}

func (h handlers) grab(w http.ResponseWriter, r *http.Request) {
	var request struct {
		UserID string `json:"user_id"`
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	id := r.PathValue("id")
	keys := []string{"shares:" + id, "holders:" + id, "wins"}
	reply, err := grabScript.Run(r.Context(), h.redis, keys, request.UserID, id).StringSlice()
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	res := result{Outcome: reply[0], PacketID: id, UserID: request.UserID}
	if remaining, amount, holds := strings.Cut(reply[1], ":"); holds {
		res.ClaimID = id + "-" + remaining
		res.Amount, _ = strconv.ParseInt(amount, 10, 64)
		res.RemainingCount, _ = strconv.ParseInt(remaining, 10, 64)
	}
	answer(w, http.StatusOK, res)
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only when the caller has gone.
}
