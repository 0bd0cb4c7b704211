package witness

import (
	"fmt"
	"slices"
)

// Rule names a way to break the promise.
type Rule string

// The rules.
const (
	WinLost        Rule = "an answered win is not in the ledger"
	WinChanged     Rule = "an answered win changed"
	WinDenied      Rule = "a holder was refused"
	WinUnheard     Rule = "a claim that no client heard of"
	WinUnspendable Rule = "a withdrawal of answered money was refused"
	WrongRead      Rule = "a read is not what had been answered"
	PaidTwice      Rule = "paid twice"
	Overpaid       Rule = "a packet gave more than was put in"
	OverCap        Rule = "a user won more often than allowed"
	NotClosed      Rule = "a packet is frozen, missing or still open"
	WrongRefund    Rule = "a refund is wrong"
	WrongEntry     Rule = "the entries are not what clients did"
	WrongBalance   Rule = "a balance is not what clients did"
	WrongTime      Rule = "a node went by its own clock"
	OddAnswer      Rule = "an answer that no fault excuses"
	Unanswered     Rule = "a request was never answered"
)

// Finding is one breach.
type Finding struct {
	Rule   Rule
	Detail string
}

type findings []Finding

func (f *findings) add(rule Rule, format string, args ...any) {
	*f = append(*f, Finding{rule, fmt.Sprintf(format, args...)})
}

// Contradicted reports whether the answers so far break a rule by themselves.
func (h *history) Contradicted(rule Rule) (broken bool) {
	h.record(func() { broken = slices.ContainsFunc(h.checkAnswers(), func(f Finding) bool { return f.Rule == rule }) })
	return broken
}

// checkAnswers needs no ledger: it holds the answers against each other.
func (h *history) checkAnswers() findings {
	found := slices.Clone(h.found)
	holders, shares, perUser := map[string]Claimant{}, map[string]int{}, map[Claimant]int{}
	for who, claim := range h.wins {
		if other, taken := holders[claim.ID]; taken {
			found.add(PaidTwice, "%s went to %v and to %v", claim.ID, other, who)
		}
		holders[claim.ID] = who
		shares[who.Packet]++
		user := Claimant{Packet: who.Packet, User: who.User}
		if perUser[user]++; perUser[user] > h.packets[who.Packet].cap {
			found.add(OverCap, "%v won %d times", user, perUser[user])
		}
	}
	for id, won := range h.wonAmounts() {
		if p := h.packets[id]; won > p.amount || shares[id] > p.count {
			found.add(Overpaid, "%s gave %d in %d shares, of %d in %d", id, won, shares[id], p.amount, p.count)
		}
	}
	return found
}

func (h *history) wonAmounts() map[string]int64 {
	won := map[string]int64{}
	for who, claim := range h.wins {
		won[who.Packet] += claim.Amount
	}
	return won
}

// CheckWins requires the payments to be exactly the answered wins. The clients must have stopped.
func (h *history) CheckWins(payments []Payment) []Finding {
	found, paid := h.checkAnswers(), map[Claimant]bool{}
	for _, payment := range payments {
		switch heard, answered := h.wins[payment.Claimant]; {
		case paid[payment.Claimant]:
			found.add(PaidTwice, "%v", payment)
		case !answered:
			found.add(WinUnheard, "%v", payment)
		case heard != payment.Claim:
			found.add(WinChanged, "%v heard %v, and was paid %v", payment.Claimant, heard, payment.Claim)
		}
		paid[payment.Claimant] = true
	}
	for who, claim := range h.wins {
		if !paid[who] {
			found.add(WinLost, "%v heard %v", who, claim)
		}
	}
	return found
}

// Check requires the books to be exactly what follows from the answers. Call it after Finish.
func (h *history) Check(books *Books) []Finding {
	found, won := findings(h.CheckWins(books.Payments)), h.wonAmounts()
	var entries []Entry
	for _, t := range h.transfers {
		kind := "deposit"
		if t.amount < 0 {
			kind = "withdrawal"
		}
		entries = append(entries, Entry{kind, t.user, t.reference, t.amount})
	}
	h.totals.Refunds = 0
	for id, p := range h.packets {
		rest, stored := p.amount-won[id], books.Packets[id]
		if !slices.Contains([]string{"finished", "expired", "cancelled"}, stored.State) {
			found.add(NotClosed, "%s is %q", id, stored.State)
		}
		if told, cancelled := h.refunds[id]; stored != (Packet{stored.State, p.amount, won[id], rest}) || cancelled && told != rest {
			found.add(WrongRefund, "%s: %d of %d was won, a cancel answered %d, and the ledger has %+v", id, won[id], p.amount, told, stored)
		}
		if entries = append(entries, Entry{"send", p.sender, id, -p.amount}); rest > 0 {
			entries = append(entries, Entry{"refund", p.sender, id, rest})
			h.totals.Refunds++
		}
	}
	found.compareEntries(entries, books.Entries)
	found.compareBalances(entries, h.wins, books.Balances)
	return found
}

func (f *findings) compareEntries(want, got []Entry) {
	surplus := map[Entry]int{}
	for _, entry := range got {
		surplus[entry]++
	}
	for _, entry := range want {
		surplus[entry]--
	}
	for entry, n := range surplus {
		if n != 0 {
			f.add(WrongEntry, "%+v is off by %+d rows", entry, n)
		}
	}
}

func (f *findings) compareBalances(entries []Entry, wins map[Claimant]Claim, got map[string]int64) {
	surplus := map[string]int64{}
	for user, balance := range got {
		surplus[user] += balance
		if balance < 0 {
			f.add(WrongBalance, "%s holds %d", user, balance)
		}
	}
	for _, entry := range entries {
		surplus[entry.User] -= entry.Amount
	}
	for who, claim := range wins {
		surplus[who.User] -= claim.Amount
	}
	for user, amount := range surplus {
		if amount != 0 {
			f.add(WrongBalance, "%s is off by %+d", user, amount)
		}
	}
}
