package client

import (
	"context"
	"encoding/json"
	"time"
)

// The types of an Event.
const (
	EventPacketCreated  = "packet.created"
	EventClaimCreated   = "claim.created"
	EventPacketFinished = "packet.finished"
	EventPacketRefunded = "packet.refunded"
	EventPacketFrozen   = "packet.frozen"
)

// Event is something that happened to a packet. Webhooks and broker messages carry the same JSON.
type Event struct {
	EventID   string    `json:"event_id"` // the same in every delivery; use it to ignore repeats
	Type      string    `json:"type"`
	CreatedAt time.Time `json:"created_at"`
	Data      EventData `json:"data"`
}

// EventData is the packet, and what happened to it.
type EventData struct {
	PacketID string          `json:"packet_id"`
	SenderID string          `json:"sender_id"`
	Currency string          `json:"currency"`
	Funding  string          `json:"funding"`
	Campaign string          `json:"campaign"`
	Metadata json.RawMessage `json:"metadata"`
	ClaimID  string          `json:"claim_id"`
	UserID   string          `json:"user_id"` // who is paid: the winner of a claim, or the sender of a refund
	Amount   int64           `json:"amount"`  // the claim, the refund, or a new packet's total

	Drop     *int   `json:"drop,omitempty"`     // of a claim in a rain
	Count    int    `json:"count,omitempty"`    // a new packet's shares
	Recovery string `json:"recovery,omitempty"` // opaque; keep it with the event, for `hongbao recover`
}

// Feed is a page of events.
type Feed struct {
	List[Event]
	// ResumeCursor is never empty. Store it, and pass it as the Cursor of the next poll.
	ResumeCursor string `json:"resume_cursor"`
}

// Events lists events, oldest first. Without a cursor it starts at since or, if that is zero, at the oldest kept.
func (c *Client) Events(ctx context.Context, since time.Time, page Page) (Feed, error) {
	q := page.of(query{})
	if !since.IsZero() {
		q["since"] = since.UTC().Format(time.RFC3339Nano)
	}
	return call[Feed](ctx, c, get("/v1/events", q))
}
