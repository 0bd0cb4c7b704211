package ledger

import (
	"context"
	"slices"
	"time"

	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
	"hongbao/internal/wallets"
)

// Line is a change of a wallet, as its history shows it.
type Line struct {
	Type      EntryType
	Amount    int64
	PacketID  packet.ID
	Reference string
	Place     wallets.Place
}

// Lines lists changes of a wallet other than its claims, in no order. Among them are the newest limit before a place.
func (l *Ledger) Lines(ctx context.Context, wallet Wallet, before wallets.Place, limit int) ([]Line, error) {
	// Entries of the place's own microsecond are older only if their number is lower.
	first, next := packet.FirstNo(before.At()), packet.FirstNo(before.At().Add(time.Microsecond))
	end := min(max(before.No+packet.No(min(before.Slot+1, 1)), first), next)
	var lines []Line
	for _, query := range []string{
		"SELECT e.entry_no, e.type, e.amount, COALESCE(p.id, ''), e.reference FROM hb_entries e " +
			"LEFT JOIN hb_packets p ON p.packet_no = e.packet_no " +
			"WHERE e.user_id = ? AND e.currency = ? AND e.entry_no < ? ORDER BY e.entry_no DESC LIMIT ?",
		"SELECT packet_no, 'send', -amount, id, '' FROM hb_packets" + l.db.Using("hb_packets_by_sender") +
			" WHERE sender_id = ? AND currency = ? AND packet_no < ? AND funding = 'wallet' ORDER BY packet_no DESC LIMIT ?",
	} {
		found, err := sqldb.All(l.db.Read(ctx),
			func(n *Line) []any { return []any{&n.Place.No, &n.Type, &n.Amount, &n.PacketID, &n.Reference} },
			query, wallet.UserID, wallet.Currency, int64(end), limit)
		if err != nil {
			return nil, err
		}
		lines = append(lines, found...)
	}
	for i := range lines {
		place := &lines[i].Place
		place.AtUs, place.Slot = place.No.UnixMicro(), -1
	}
	return lines, nil
}

// Received is what a user won in a period.
type Received struct {
	Count, LuckiestCount int64
	Amount               money.Total
}

// OlderReceived adds up a wallet's claims in hb_history between two times.
func OlderReceived(s sqldb.Session, wallet Wallet, from, to time.Time) (r Received, err error) {
	// This is Status.HasLuckiest in SQL.
	const isLuckiest = "g.state = 'finished' AND g.luckiest_slot = c.slot AND p.split <> 'equal' AND p.share_count > 1"
	var received tally
	err = s.Scan("SELECT "+tallyOf("c.amount")+", COUNT(CASE WHEN "+isLuckiest+" THEN 1 END) FROM hb_history c"+s.Using(byPrimaryKey)+
		s.ThenJoin+"hb_packets p ON p.packet_no = c.packet_no"+s.ThenJoin+"hb_progress g ON g.packet_no = c.packet_no"+
		" WHERE c.user_id = ? AND c.currency = ? AND c.claimed_at >= ? AND c.claimed_at < ?",
		[]any{wallet.UserID, wallet.Currency, from.UnixMicro(), to.UnixMicro()}, append(received.fields(), &r.LuckiestCount)...)
	r.Count, r.Amount = received.count, received.total()
	return r, err
}

// PacketsOf reads the packets of some claims, without their recipients.
func (l *Ledger) PacketsOf(ctx context.Context, claims []wallets.Claim) (map[packet.No]packet.Status, error) {
	nos := make([]packet.No, len(claims))
	for i, claim := range claims {
		nos[i] = claim.No
	}
	slices.Sort(nos)
	byNo := make(map[packet.No]packet.Status, len(nos))
	for chunk := range slices.Chunk(slices.Compact(nos), sqldb.MaxList) {
		statuses, err := l.Outlines(ctx, chunk)
		if err != nil {
			return nil, err
		}
		for _, status := range statuses {
			byNo[status.No] = status
		}
	}
	return byNo, nil
}
