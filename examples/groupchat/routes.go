package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"

	"hongbao/client"
)

var errBadDraft = errors.New("the body must be JSON with a message_id and an amount above 0")

func (c *chat) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /hongbao-events", c.receiveEvents)
	mux.HandleFunc("GET /wallet", c.readWallet)
	mux.HandleFunc("POST /groups/{group}/packets", c.forMembers(c.send))
	mux.HandleFunc("GET /groups/{group}/packets", c.forMembers(c.history))
	mux.HandleFunc("POST /groups/{group}/packets/{id}/grab", c.forMembers(c.grab))
	return mux
}

// userOf stands in for your login. It believes whatever the caller says.
func userOf(r *http.Request) string { return r.Header.Get("X-User") }

func (c *chat) forMembers(serve func(r *http.Request, group, user string) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var result any
		group, user := r.PathValue("group"), userOf(r)
		err := c.db.QueryRowContext(r.Context(), `SELECT 1 FROM members WHERE group_id = ? AND user_id = ?`, group, user).Scan(new(int))
		if err == nil {
			result, err = serve(r, group, user)
		}
		answer(w, result, err)
	}
}

func (c *chat) send(r *http.Request, group, user string) (any, error) {
	var d draft
	if json.NewDecoder(io.LimitReader(r.Body, 4096)).Decode(&d) != nil || d.MessageID == "" || d.Amount < 1 {
		return nil, errBadDraft
	}
	key, err := c.takeMoney(r.Context(), group, user, d)
	if err != nil {
		return nil, err
	}
	return c.deliver(r.Context(), key)
}

// grab only shows the user their share. The event pays it, so an answer that is lost costs nothing.
func (c *chat) grab(r *http.Request, group, user string) (any, error) {
	id := r.PathValue("id")
	if err := c.db.QueryRowContext(r.Context(), `SELECT 1 FROM sends WHERE group_id = ? AND packet_id = ?`, group, id).Scan(new(int)); err != nil {
		return nil, err
	}
	return c.hongbao.Grab(r.Context(), client.GrabRequest{PacketID: id, UserID: user})
}

type bubble struct {
	PacketID string `json:"packet_id"`
	SenderID string `json:"sender_id"`
	Message  string `json:"message"`
	CanGrab  bool   `json:"can_grab"`
	MyShare  int64  `json:"my_share,omitempty"`
}

// history draws all of a screen's packets with one call.
func (c *chat) history(r *http.Request, group, user string) (any, error) {
	ids, err := c.column(r.Context(), `SELECT packet_id FROM sends WHERE group_id = ? AND state = 'sent' ORDER BY rowid DESC LIMIT 50`, group)
	if err != nil {
		return nil, err
	}
	packets, err := c.hongbao.Lookup(r.Context(), ids, user)
	bubbles := make([]bubble, len(packets.Items))
	for i, p := range packets.Items {
		bubbles[i] = bubble{PacketID: p.ID, SenderID: p.SenderID, Message: p.Message, CanGrab: p.CanGrab}
		if p.MyClaim != nil {
			bubbles[i].MyShare = p.MyClaim.Amount
		}
	}
	return bubbles, err
}

func (c *chat) readWallet(w http.ResponseWriter, r *http.Request) {
	var balance int64
	err := c.db.QueryRowContext(r.Context(), `SELECT balance FROM wallets WHERE user_id = ?`, userOf(r)).Scan(&balance)
	answer(w, map[string]int64{"balance": balance}, err)
}

func answer(w http.ResponseWriter, result any, err error) {
	switch {
	case err == nil:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // fails only if the caller has gone
	case errors.Is(err, sql.ErrNoRows):
		http.Error(w, "not found", http.StatusNotFound)
	case errors.Is(err, errBadDraft), errors.Is(err, errNoMoney):
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	default:
		log.Print(err)
		http.Error(w, "try again", http.StatusServiceUnavailable)
	}
}
