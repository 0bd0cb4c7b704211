package client

import (
	"context"
)

// The outcomes of a grab.
const (
	Won        = "won"
	AlreadyWon = "already_won"
	SoldOut    = "sold_out"
	Expired    = "expired"
	Cancelled  = "cancelled"
	NotOpen    = "not_open"
	NotAllowed = "not_allowed"

	WrongPassphrase = "wrong_passphrase"

	// Only in a rain.
	Missed       = "missed"
	LimitReached = "limit_reached"
	Paused       = "paused"

	// Only in a batch. GrabBatch does not repeat an Unavailable grab; the caller safely may.
	NotFound    = "not_found"
	RateLimited = "rate_limited"
	Unavailable = "unavailable"
)

// GrabRequest is one user's try at one packet. With a user token, UserID may be empty.
type GrabRequest struct {
	PacketID   string `json:"packet_id,omitempty"`
	UserID     string `json:"user_id,omitempty"`
	Passphrase string `json:"passphrase,omitempty"`
	Drop       *int   `json:"drop,omitempty"` // only in a batch, where a rain needs it
}

// Result answers a GrabRequest. A refusal such as SoldOut is a Result, not an error.
type Result struct {
	Outcome        string `json:"outcome"`
	PacketID       string `json:"packet_id"`
	UserID         string `json:"user_id"`
	ClaimID        string `json:"claim_id"`
	Amount         int64  `json:"amount"`
	Drop           *int   `json:"drop,omitempty"`  // only with a claim in a rain
	RemainingCount int    `json:"remaining_count"` // only with Won
}

// Holds reports whether the user holds a claim. Prefer it to comparing with Won:
// a win whose first answer was lost comes back as AlreadyWon.
func (r Result) Holds() bool {
	return r.Outcome == Won || r.Outcome == AlreadyWon
}

// Grab tries for a share.
func (c *Client) Grab(ctx context.Context, r GrabRequest) (Result, error) {
	path := packetPath(r.PacketID) + "/grab"
	r.PacketID = "" // The path names it, and this route refuses it in the body.
	return call[Result](ctx, c, post(path, r))
}

// GrabBatch makes up to 1,000 grabs in one request. The results are in the same order.
func (c *Client) GrabBatch(ctx context.Context, grabs []GrabRequest) ([]Result, error) {
	type batchAnswer struct {
		Results []Result `json:"results"`
	}
	body := map[string][]GrabRequest{"grabs": grabs}
	answer, err := call[batchAnswer](ctx, c, post("/v1/grabs", body))
	return answer.Results, err
}
