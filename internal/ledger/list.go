package ledger

import (
	"context"
	"math"
	"strings"

	"hongbao/internal/packet"
)

// Filter selects packets. An empty field selects all.
type Filter struct {
	Kind     packet.Kind
	SenderID string
	Campaign string
	State    packet.State
}

// List reads up to limit packets that are older than a number, newest first, without their recipients.
func (l *Ledger) List(ctx context.Context, f Filter, before packet.No, limit int) ([]packet.Status, error) {
	var where []string
	var args []any
	require := func(condition string, arg any) { where, args = append(where, condition), append(args, arg) }
	// The last filter that applies is the narrowest, and its index leads.
	lead, index := "p", byPrimaryKey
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
	require(lead+".packet_no < ?", int64(before))
	query := selectStatusBy(l.db.Dialect, "message, metadata, ''", lead, index)
	return readStatuses(l.db.Read(ctx), query+" WHERE "+strings.Join(where, " AND ")+" ORDER BY "+lead+".packet_no DESC LIMIT ?", append(args, limit)...)
}

// EachPage visits all the packets that List finds, in pages that are never empty.
func (l *Ledger) EachPage(ctx context.Context, f Filter, size int, visit func([]packet.Status) error) error {
	for before := packet.No(math.MaxInt64); ; {
		page, err := l.List(ctx, f, before, size)
		if err != nil || len(page) == 0 {
			return err
		}
		before = page[len(page)-1].No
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
