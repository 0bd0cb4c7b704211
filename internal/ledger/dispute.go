package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// Dispute sorts wins that did not come by settlement. Those that the ledger has already are left out.
type Dispute struct {
	packet.Status // as it stands once the payable wins are paid
	Payable       []packet.Win
	Unpayable     []Objection
}

// Objection is why the packet cannot pay a win.
type Objection struct {
	packet.Win
	Reason string
}

func (d *Dispute) claims() []claim {
	claims := make([]claim, len(d.Payable))
	for i := range claims {
		claims[i] = claim{&d.Payable[i], &d.Status}
	}
	return claims
}

// holdings is who holds what of one packet.
type holdings struct {
	bySlot     map[int]packet.Claimant
	byClaimant map[packet.Claimant]int
	counts     map[string]int
}

func (h holdings) add(win packet.Win) {
	if _, known := h.bySlot[win.Slot]; !known {
		h.bySlot[win.Slot], h.byClaimant[win.Claimant] = win.Claimant, win.Slot
		h.counts[win.User]++
	}
}

// readHoldings reads the claims that share a slot or a user with the wins.
func readHoldings(s sqldb.Session, no packet.No, wins []packet.Win) (holdings, error) {
	h := holdings{map[int]packet.Claimant{}, map[packet.Claimant]int{}, map[string]int{}}
	slots, users := make([]int, len(wins)), make([]string, len(wins))
	for i, win := range wins {
		slots[i], users[i] = win.Slot, win.User
	}
	holders, err := claimsAt(s, no, slots)
	if err != nil {
		return h, err
	}
	for slot, holder := range holders {
		h.add(packet.Win{Claimant: holder, Slot: slot})
	}
	claims, err := claimsOf(s, no, users)
	for _, claim := range claims {
		h.add(claim)
	}
	return h, err
}

// weigh holds wins against a packet's claims, the earliest first. object gives any reason of the caller's own against one.
func weigh(s sqldb.Session, status packet.Status, wins []packet.Win, object func(packet.Win) string) (Dispute, error) {
	held, err := readHoldings(s, status.No, wins)
	if err != nil {
		return Dispute{}, err
	}
	type sameWin struct {
		packet.Claimant
		slot int
	}
	d, weighed := Dispute{Status: status}, map[sameWin]bool{}
	slices.SortStableFunc(wins, func(a, b packet.Win) int { return cmp.Compare(a.AtUs, b.AtUs) })
	for _, win := range wins {
		holder, taken := held.bySlot[win.Slot]
		other, holdsOther := held.byClaimant[win.Claimant]
		isClaimed := taken && holder.User == win.User && (holder.Ticket == win.Ticket || win.Ticket == UnknownTicket)
		if isClaimed || weighed[sameWin{win.Claimant, win.Slot}] {
			continue
		}
		weighed[sameWin{win.Claimant, win.Slot}] = true
		reason := object(win)
		switch {
		case taken:
			reason = fmt.Sprintf("the slot is held by %q", holder.User)
		case holdsOther:
			reason = fmt.Sprintf("the user holds slot %d already", other)
		case held.counts[win.User] >= d.Cap():
			reason = "the user is at the cap"
		case win.Slot >= d.Count || win.Amount < 1 || win.Amount > d.Outstanding():
			reason = "the packet has no money for it"
		}
		if reason != "" {
			d.Unpayable = append(d.Unpayable, Objection{win, reason})
			continue
		}
		held.add(win)
		d.Record(win)
		d.Payable = append(d.Payable, win)
	}
	return d, nil
}
