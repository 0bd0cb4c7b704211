package ledger

import (
	"cmp"
	"context"
	"strings"
	"time"

	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// Totals is where the money of some packets is.
type Totals struct {
	Packets     int64       `json:"-"`
	Unended     int64       `json:"-"`
	Funded      money.Total `json:"funded"`
	Claimed     money.Total `json:"claimed"`
	Refunded    money.Total `json:"refunded"`
	Outstanding money.Total `json:"outstanding"`
}

// Totals adds up the packets that a filter selects, which must name a currency.
func (l *Ledger) Totals(ctx context.Context, f Filter) (t Totals, err error) {
	where, args, lead, index := l.conditions(f)
	var funded, claimed, refunded, outstanding tally
	err = l.db.Read(ctx).Scan("SELECT COUNT(CASE WHEN g.state IN ('open', 'paused', 'frozen') THEN 1 END), "+
		strings.Join([]string{
			tallyOf("p.amount"), tallyOf("g.claimed_amount"), tallyOf("g.refunded_amount"), tallyOf("p.amount - g.claimed_amount - g.refunded_amount"),
		}, ", ")+statusTables(l.db.Dialect, lead, index)+" WHERE "+where, args,
		append(append(append(append([]any{&t.Unended}, funded.fields()...), claimed.fields()...), refunded.fields()...), outstanding.fields()...)...)
	t.Packets, t.Funded, t.Claimed, t.Refunded, t.Outstanding = funded.count, funded.total(), claimed.total(), refunded.total(), outstanding.total()
	return t, err
}

// Summary is what one user sent and received in a period.
type Summary struct {
	Sent                         Totals
	ReceivedCount, LuckiestCount int64
	Received                     money.Total
}

// Summary adds up the packets that a user sent, and the claims that they won, between two times.
func (l *Ledger) Summary(ctx context.Context, wallet Wallet, from, to time.Time) (s Summary, err error) {
	s.Sent, err = l.Totals(ctx, Filter{SenderID: wallet.UserID, Currency: wallet.Currency, From: from, To: to})
	var received tally
	err = cmp.Or(err, l.db.Read(ctx).Scan(
		"SELECT "+tallyOf("c.amount")+", COUNT(CASE WHEN g.state = 'finished' AND g.luckiest_slot = c.slot AND p.split <> 'equal' THEN 1 END)"+
			claimsWithPackets(l.db.Dialect)+l.db.ThenJoin+"hb_progress g ON g.packet_no = c.packet_no"+
			" WHERE c.user_id = ? AND c.claimed_at >= ? AND c.claimed_at < ? AND p.currency = ?",
		[]any{wallet.UserID, from.UnixMicro(), to.UnixMicro(), wallet.Currency}, append(received.fields(), &s.LuckiestCount)...))
	s.ReceivedCount, s.Received = received.count, received.total()
	return s, err
}

func claimsWithPackets(d *sqldb.Dialect) string {
	return " FROM hb_claims c" + d.Using(byPrimaryKey) + d.ThenJoin + "hb_packets p ON p.packet_no = c.packet_no"
}

// UserClaim is a claim with what a user's history shows of its packet.
type UserClaim struct {
	packet.Win
	Packet packet.Packet // only No, ID, SenderID, Currency, Message and Rain.Drops
}

// Place is where the claim stands in a history.
func (c UserClaim) Place() Place { return Place{c.AtUs, c.Packet.No, int64(c.Slot)} }

// UserClaims lists up to limit claims of a user that are older than a place, newest first. The currency may be empty.
func (l *Ledger) UserClaims(ctx context.Context, user, currency string, before Place, limit int) ([]UserClaim, error) {
	where, args := claimsBefore(before)
	if currency != "" {
		where, args = where+" AND p.currency = ?", append(args, currency)
	}
	return sqldb.All(l.db.Read(ctx), func(c *UserClaim) []any {
		p := &c.Packet
		return append(claimFields(&c.Win), &p.No, &p.ID, &p.SenderID, &p.Currency, &p.Message, &p.Rain.Drops)
	}, "SELECT c.user_id, c.ticket, c.slot, c.amount, c.claimed_at, p.packet_no, p.id, p.sender_id, p.currency, p.message, p.drops"+
		claimsWithPackets(l.db.Dialect)+" WHERE "+where+" AND c.user_id = ?"+newestClaimsFirst, append(args, user, limit)...)
}
