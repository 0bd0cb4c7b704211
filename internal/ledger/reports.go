package ledger

import (
	"context"
	"slices"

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
