// Package events reads the outbox, and delivers it to webhooks and brokers at least once.
package events

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"hongbao/internal/packet"
)

// Event documents what a Message holds.
type Event struct {
	EventID   string    `json:"event_id" doc:"The same in every delivery, to every sink. Use it to ignore repeats."`
	Type      string    `json:"type" enum:"packet.created,claim.created,packet.finished,packet.refunded,packet.frozen"`
	CreatedAt time.Time `json:"created_at"`
	Data      EventData `json:"data"`
}

// EventData is the packet, and what happened to it.
type EventData struct {
	PacketFacts
	ClaimID  string `json:"claim_id,omitzero" doc:"Of claim.created."`
	UserID   string `json:"user_id,omitzero" doc:"Who is paid: the winner of a claim, or the sender of a refund." example:"bob"`
	Amount   int64  `json:"amount,omitzero" doc:"The claim, the refund, or for packet.created the total." example:"2048"`
	Drop     *int   `json:"drop,omitzero" nullable:"false" doc:"Of a rain's claim.created."`
	Count    int    `json:"count,omitzero" doc:"Of packet.created: the number of shares." example:"8"`
	Recovery string `json:"recovery,omitzero" doc:"Of packet.created. Opaque: keep it, so that a lost packet can be recovered."`
}

// PacketFacts is what every event says of its packet.
type PacketFacts struct {
	PacketID packet.ID      `json:"packet_id"`
	SenderID string         `json:"sender_id" example:"alice"`
	Currency string         `json:"currency" example:"CNY"`
	Funding  packet.Funding `json:"funding" enum:"wallet,external"`
	Campaign string         `json:"campaign,omitzero"`
	Metadata jsontext.Value `json:"metadata" doc:"As it was sent, or null."`
}

// Message is one event as JSON.
type Message struct {
	Type packet.EventType
	JSON []byte
}

const idPrefix = `{"event_id":"`

// ID is the event's stable id.
func (m Message) ID() string {
	rest := m.JSON[len(idPrefix):]
	return string(rest[:slices.Index(rest, '"')])
}
