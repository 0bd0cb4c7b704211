package events

import (
	"encoding/base64"
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"hongbao/internal/packet"
	"hongbao/internal/split"
)

// sending is what packet.created says beyond its documented fields, so that a lost packet can be entered again.
// Consumers keep it, so its JSON must stay readable.
type sending struct {
	Split      split.Method `json:"split"`
	MinAmount  int64        `json:"min"`
	MaxAmount  int64        `json:"max,omitzero"`
	Message    string       `json:"message,omitzero"`
	OpensAt    int64        `json:"opens"`
	ExpiresAt  int64        `json:"expires"`
	ServerOnly bool         `json:"server_only,omitzero"`
	Rain       packet.Rain  `json:"rain,omitzero"`
	Receipt    []byte       `json:"receipt"`
}

func appendSending(text []byte, p *packet.Packet, receipt string) []byte {
	encoded, _ := json.Marshal(sending{ // plain, checked data
		Split: p.Split, MinAmount: p.MinAmount, MaxAmount: p.MaxAmount, Message: p.Message,
		OpensAt: p.OpensAt.UnixMilli(), ExpiresAt: p.ExpiresAt.UnixMilli(), ServerOnly: p.ServerOnly, Rain: p.Rain,
		Receipt: []byte(receipt),
	})
	return base64.RawURLEncoding.AppendEncode(text, encoded)
}

// Packet rebuilds the packet of a packet.created event, without its secret and its recipients.
// The receipt is for ledger.Move.ReadReceipt.
func (d EventData) Packet() (p *packet.Packet, receipt string, err error) {
	var s sending
	encoded, err := base64.RawURLEncoding.DecodeString(d.Recovery)
	if err != nil || json.Unmarshal(encoded, &s) != nil || d.Count < 1 {
		return nil, "", errors.New("its packet.created event has no usable `count` and `recovery`")
	}
	no, _ := d.PacketID.No()
	p = &packet.Packet{
		No: no, ID: d.PacketID, SenderID: d.SenderID, Currency: d.Currency, Funding: d.Funding, Campaign: d.Campaign,
		Amount: d.Amount, Count: d.Count, Split: s.Split, MinAmount: s.MinAmount, MaxAmount: s.MaxAmount,
		Message: s.Message, OpensAt: time.UnixMilli(s.OpensAt), ExpiresAt: time.UnixMilli(s.ExpiresAt),
		ServerOnly: s.ServerOnly, Rain: s.Rain, Secret: []byte{},
	}
	if d.Metadata.Kind() != 'n' {
		p.Metadata = string(d.Metadata)
	}
	return p, string(s.Receipt), nil
}
