package ledger

import (
	"time"

	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/sqldb"
)

// Allowance bounds a sender's packets within one day. A Count or Amount of 0 is no bound.
type Allowance struct {
	From, To      time.Time
	Count, Amount int64
}

// spending tracks the day's sends of the wallets in one transaction. Their locks make it exact.
type spending map[spendingKey]*tally

type spendingKey struct {
	Wallet
	from packet.No
}

// check refuses a send that would pass its allowance, and otherwise counts it.
func (s spending) check(tx sqldb.Session, m *Move) (refusal, err error) {
	a := m.Allowance
	if a.Count == 0 && a.Amount == 0 {
		return nil, nil
	}
	key := spendingKey{m.Wallet, packet.FirstNo(a.From)}
	if s[key] == nil {
		s[key] = &tally{}
		err := tx.Scan("SELECT "+tallyOf("amount")+" FROM hb_packets"+tx.Using("hb_packets_by_sender")+
			" WHERE sender_id = ? AND packet_no >= ? AND packet_no < ? AND currency = ?",
			[]any{m.UserID, int64(key.from), int64(packet.FirstNo(a.To)), m.Currency}, s[key].fields()...)
		if err != nil {
			return nil, err
		}
	}
	switch spent := s[key]; {
	case a.Count > 0 && spent.count >= a.Count:
		return problem.New(problem.LimitExceeded, "sender_id: has sent %d packets in %s today, which is the daily limit", spent.count, m.Currency), nil
	case a.Amount > 0 && spent.total().Add(m.Packet.Amount).Exceeds(a.Amount):
		return problem.New(problem.LimitExceeded, "amount: the sender has sent %s in %s today, and the daily limit is %d", spent.total(), m.Currency, a.Amount), nil
	default:
		spent.add(m.Packet.Amount)
		return nil, nil
	}
}

// tally is a count and a sum from SQL. The sum comes in halves, since a whole one could overflow.
type tally struct{ count, high, low int64 }

const halfBits = 31

func tallyOf(column string) string {
	return "COUNT(*), COALESCE(SUM((" + column + ") >> 31), 0), COALESCE(SUM((" + column + ") & 2147483647), 0)"
}

func (t *tally) fields() []any { return []any{&t.count, &t.high, &t.low} }

func (t *tally) add(amount int64) {
	t.count, t.high, t.low = t.count+1, t.high+amount>>halfBits, t.low+amount&(1<<halfBits-1)
}

func (t *tally) total() money.Total {
	const carryShift = money.CarryBits - halfBits
	return money.Total{Carry: t.high >> carryShift, Low: t.high & (1<<carryShift - 1) << halfBits}.Add(t.low)
}
