package ledger

import (
	"context"
	"math"
	"strings"
	"time"

	"hongbao/internal/packet"
)

// Filter selects packets. An empty field selects all.
type Filter struct {
	Kind     packet.Kind
	SenderID string
	Campaign string
	Currency string
	State    packet.State
	From, To time.Time // when they were sent
	// OldestFirst reverses a list.
	OldestFirst bool
}

// conditions turns a filter into SQL, and picks the table and index to start from.
func (l *Ledger) conditions(f Filter) (where string, args []any, lead, index string) {
	parts := []string{"1 = 1"}
	require := func(condition string, arg any) { parts, args = append(parts, condition), append(args, arg) }
	// The last filter that applies is the narrowest, and its index leads.
	lead, index = "p", byPrimaryKey
	if f.Kind != "" {
		require("p.kind = ?", string(f.Kind))
		index = "hb_packets_by_kind"
	}
	switch f.State {
	case "":
	case packet.Scheduled:
		require("g.state = 'open' AND p.opens_at > ?", microseconds(l.now()))
	case packet.Open:
		require("g.state = 'open' AND p.opens_at <= ?", microseconds(l.now()))
	default:
		require("g.state = ?", string(f.State))
	}
	if f.State != "" && f.Kind != packet.RainKind {
		lead, index = "g", "hb_progress_by_state"
	}
	if f.SenderID != "" {
		require("p.sender_id = ?", f.SenderID)
		lead, index = "p", "hb_packets_by_sender"
	}
	if f.Campaign != "" {
		require("p.campaign <> '' AND p.campaign = ?", f.Campaign) // the first half selects the partial index
		lead, index = "p", "hb_packets_by_campaign"
	}
	if f.Currency != "" {
		require("p.currency = ?", f.Currency)
	}
	if !f.From.IsZero() {
		require(lead+".packet_no >= ?", int64(packet.FirstNo(f.From)))
		require(lead+".packet_no < ?", int64(packet.FirstNo(f.To)))
	}
	return strings.Join(parts, " AND "), args, lead, index
}

// List reads up to limit packets that come after a number, newest first, without their recipients.
func (l *Ledger) List(ctx context.Context, f Filter, after packet.No, limit int) ([]packet.Status, error) {
	where, args, lead, index := l.conditions(f)
	order := " AND #.packet_no < ? ORDER BY #.packet_no DESC LIMIT ?"
	if f.OldestFirst {
		order = " AND #.packet_no > ? ORDER BY #.packet_no LIMIT ?"
	}
	query := selectStatusBy(l.db.Dialect, noRecipients, lead, index) + " WHERE " + where + strings.ReplaceAll(order, "#", lead)
	return readStatuses(l.db.Read(ctx), query, append(args, int64(after), limit)...)
}

// EachPage visits all the packets that List finds, in pages that are never empty.
func (l *Ledger) EachPage(ctx context.Context, f Filter, size int, visit func([]packet.Status) error) error {
	after := packet.No(math.MaxInt64)
	if f.OldestFirst {
		after = 0
	}
	for {
		page, err := l.List(ctx, f, after, size)
		if err != nil || len(page) == 0 {
			return err
		}
		after = page[len(page)-1].No
		if err := visit(page); err != nil {
			return err
		}
	}
}

// Count counts the packets in a stored state.
func (l *Ledger) Count(ctx context.Context, state packet.State) (count int, err error) {
	err = l.db.Read(ctx).Scan("SELECT COUNT(*) FROM hb_progress"+l.db.Using("hb_progress_by_state")+" WHERE state = ?", []any{string(state)}, &count)
	return count, err
}
