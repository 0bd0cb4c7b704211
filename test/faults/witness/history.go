// Package witness plays a crowd of clients, remembers every answer, and holds the answers against the
// final ledger. It uses only the standard library, so it cannot share a mistake with the product.
package witness

import (
	"sync"
	"time"
)

// Claimant is one user's chance at a packet, or at one drop of a rain.
type Claimant struct {
	Packet, User string
	Drop         int
}

// Claim is a share that someone holds.
type Claim struct {
	ID     string
	Amount int64
}

// sent is a packet or rain whose creation was answered.
type sent struct {
	id, sender    string
	amount        int64
	count, cap    int
	rain          bool
	opens, closes time.Time
}

// transfer is a deposit or, with a negative amount, a withdrawal.
type transfer struct {
	user, reference string
	amount          int64
}

// Totals counts what the clients did and heard.
type Totals struct {
	Answers, Unknown                    int // grabs of a batch count singly
	Wins, Repeats                       int
	Looks                               int // reads and withdrawals right after a win
	Packets, Rains, Transfers, Refusals int
	Cancels, Refunds                    int
}

// history is what the clients know.
type history struct {
	mu        sync.Mutex
	totals    Totals
	found     findings
	packets   map[string]*sent
	transfers map[string]transfer // those that were accepted, by reference
	wins      map[Claimant]Claim
	toldWon   map[Claimant]bool
	refunds   map[string]int64 // as a cancel answered them

	// A request without an answer may yet take effect, even after its repeat was refused.
	doubtfulGrabs     map[Claimant]bool
	doubtfulTransfers []transfer
}

func (h *history) record(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
}

// Totals is the counts so far.
func (h *history) Totals() (totals Totals) {
	h.record(func() { totals = h.totals })
	return totals
}

func (h *history) holds(who Claimant) (held bool) {
	h.record(func() { _, held = h.wins[who] })
	return held
}

type result struct {
	Outcome string `json:"outcome"`
	ClaimID string `json:"claim_id"`
	Amount  int64  `json:"amount"`
}

func (r result) isUnknown() bool { return r.Outcome == "" || r.Outcome == "unavailable" }

// hear notes the result of a grab. heldBefore is whether a win had been answered before the grab left.
func (h *history) hear(who Claimant, heldBefore bool, r result) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if r.isUnknown() {
		h.doubtfulGrabs[who] = true
		h.totals.Unknown++
		return
	}
	switch r.Outcome {
	case "won", "already_won":
		h.hearWin(who, r)
	case "not_open": // nodes agree on the time only to some milliseconds
	case "sold_out", "expired", "cancelled", "missed", "limit_reached", "paused":
		if heldBefore {
			h.found.add(WinDenied, "%v holds %v, and then heard %s", who, h.wins[who], r.Outcome)
		}
	default:
		h.found.add(OddAnswer, "%v heard %s", who, r.Outcome)
	}
	h.totals.Answers++
}

func (h *history) hearWin(who Claimant, r result) {
	claim := Claim{r.ClaimID, r.Amount}
	if r.Outcome == "won" {
		if h.toldWon[who] {
			h.found.add(PaidTwice, "%v heard won twice", who)
		}
		h.toldWon[who] = true
	}
	first, repeated := h.wins[who]
	if !repeated {
		h.wins[who] = claim
		h.totals.Wins++
		return
	}
	if h.totals.Repeats++; claim != first {
		h.found.add(WinChanged, "%v heard %v, and then %v", who, first, claim)
	}
}
