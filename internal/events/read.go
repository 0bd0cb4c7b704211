package events

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"hongbao/internal/ledger"
	"hongbao/internal/packet"
)

// Read reads up to limit events from a position on. It returns none if that position is not kept.
func Read(ctx context.Context, books *ledger.Ledger, from int64, limit int) ([]Message, error) {
	events, err := books.Outbox.Events(ctx, from, limit)
	if err != nil || len(events) == 0 {
		return nil, err
	}
	encoders := map[packet.No]*encoder{}
	for _, event := range events {
		encoders[event.No] = nil
	}
	statuses, err := books.Outlines(ctx, slices.Collect(maps.Keys(encoders)))
	if err == nil {
		err = books.Verify(ctx) // or these positions may name other events than they did
	}
	if err != nil {
		return nil, err
	}
	for _, status := range statuses {
		if encoders[status.No], err = newEncoder(status.Packet); err != nil {
			return nil, err
		}
	}
	const typicalBytes = 384
	messages, text := make([]Message, len(events)), make([]byte, 0, typicalBytes*len(events))
	for i := range events {
		e, start := encoders[events[i].No], len(text)
		if e == nil {
			return nil, fmt.Errorf("event %d is of a packet that the ledger lacks: %w", from+int64(i), packet.ErrDamaged)
		}
		text = e.append(text, &events[i])
		messages[i] = Message{events[i].Type, text[start:len(text):len(text)]}
	}
	return messages, nil
}

// encoder writes one packet's events. What they share is encoded once, since a sink must keep up with every grab.
type encoder struct {
	*packet.Packet
	facts []byte // an object that is left open
	atMs  int64
	at    []byte
}

func newEncoder(p *packet.Packet) (*encoder, error) {
	facts := PacketFacts{PacketID: p.ID, SenderID: p.SenderID, Currency: p.Currency, Funding: p.Funding, Campaign: p.Campaign}
	if p.Metadata != "" {
		facts.Metadata = jsontext.Value(p.Metadata)
	}
	text, err := json.Marshal(facts)
	if err != nil {
		return nil, fmt.Errorf("packet %s: %w", p.ID, err)
	}
	return &encoder{Packet: p, facts: text[:len(text)-1]}, nil
}

func (e *encoder) append(text []byte, event *packet.Event) []byte {
	// Ids come from what happened, not from when it was read, so they survive a replay and a restore.
	if text = append(text, idPrefix...); event.Type == packet.ClaimCreated {
		text = e.ID.AppendClaimID(text, event.Slot)
	} else {
		text = append(append(append(text, e.ID...), '-'), strings.TrimPrefix(event.Type.String(), "packet.")...)
	}
	if event.AtUs/1000 != e.atMs {
		e.atMs, e.at = event.AtUs/1000, event.At().UTC().AppendFormat(e.at[:0], "2006-01-02T15:04:05.000Z")
	}
	text = append(append(text, `","type":"`...), event.Type.String()...)
	text = append(append(text, `","created_at":"`...), e.at...)
	text = append(append(text, `","data":`...), e.facts...)
	switch event.Type {
	case packet.ClaimCreated:
		text = e.ID.AppendClaimID(append(text, `,"claim_id":"`...), event.Slot)
		text, _ = jsontext.AppendQuote(append(text, `","user_id":`...), event.User) // ids were checked as UTF-8
		if e.Kind() == packet.RainKind {
			text = strconv.AppendInt(append(text, `,"drop":`...), int64(event.Ticket), 10)
		}
	case packet.PacketCreated:
		text = strconv.AppendInt(append(text, `,"count":`...), int64(e.Count), 10)
		text = append(appendSending(append(text, `,"recovery":"`...), e.Packet, event.User), '"')
	case packet.PacketRefunded:
		text, _ = jsontext.AppendQuote(append(text, `,"user_id":`...), e.SenderID)
	}
	if event.Amount > 0 {
		text = strconv.AppendInt(append(text, `,"amount":`...), event.Amount, 10)
	}
	return append(text, "}}"...)
}
