package ledger

import (
	"cmp"
	"context"
	"slices"
	"time"

	"hongbao/internal/money"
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
	read := l.db.Read(ctx)
	where, args, lead, err := l.conditions(read, f, f.span())
	if err != nil {
		return t, err
	}
	var funded, claimed, refunded tally
	err = read.Scan("SELECT COUNT(CASE WHEN g.state IN ('open', 'paused', 'frozen') THEN 1 END), "+
		tallyOf("p.amount")+", "+tallyOf("g.claimed_amount")+", "+tallyOf("g.refunded_amount")+
		statusTables(l.db.Dialect, lead.alias, lead.index)+" WHERE "+where, args,
		slices.Concat([]any{&t.Unended}, funded.fields(), claimed.fields(), refunded.fields())...)
	outstanding := tally{high: funded.high - claimed.high - refunded.high}
	t.Packets, t.Funded, t.Claimed, t.Refunded = funded.count, funded.total(), claimed.total(), refunded.total()
	t.Outstanding = outstanding.total().Add(funded.low - claimed.low - refunded.low)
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
	const isLuckiest = "g.state = 'finished' AND g.luckiest_slot = c.slot AND p.split <> 'equal' AND p.share_count > 1"
	s.Sent, err = l.Totals(ctx, Filter{SenderID: wallet.UserID, Currency: wallet.Currency, From: from, To: to})
	var received tally
	won, args := wonBetween(from, to)
	err = cmp.Or(err, l.db.Read(ctx).Scan(
		"SELECT "+tallyOf("c.amount")+", COUNT(CASE WHEN "+isLuckiest+" THEN 1 END)"+
			claimsWithPackets(l.db.Dialect)+l.db.ThenJoin+"hb_progress g ON g.packet_no = c.packet_no"+
			" WHERE "+won+" AND c.user_id = ? AND p.currency = ?",
		append(args, wallet.UserID, wallet.Currency), append(received.fields(), &s.LuckiestCount)...))
	s.ReceivedCount, s.Received = received.count, received.total()
	return s, err
}
