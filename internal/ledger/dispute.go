package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
	"hongbao/internal/wallets"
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

func (d *Dispute) payment() []payment {
	if len(d.Payable) == 0 {
		return nil
	}
	return []payment{{&d.Status, slices.SortedFunc(slices.Values(d.Payable), bySlot)}}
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
func readHoldings(s sqldb.Session, p *packet.Packet, wins []packet.Win, heldBy heldByUsers) (holdings, error) {
	h := holdings{map[int]packet.Claimant{}, map[packet.Claimant]int{}, map[string]int{}}
	slots, users := make([]int, len(wins)), make([]string, len(wins))
	for i, win := range wins {
		slots[i], users[i] = win.Slot, win.User
	}
	slices.Sort(slots)
	claims, err := claimsAt(s, p.No, slots)
	if err != nil {
		return h, err
	}
	theirs, err := heldBy(s, p, users)
	for _, claim := range append(claims, theirs...) {
		h.add(claim)
	}
	return h, err
}

// heldByUsers finds at least the claims that some users hold on a packet.
type heldByUsers func(s sqldb.Session, p *packet.Packet, users []string) ([]packet.Win, error)

// everyClaim is the heldByUsers that needs no wallets.
func everyClaim(s sqldb.Session, p *packet.Packet, _ []string) ([]packet.Win, error) {
	claims, err := readClaims(s, []packet.No{p.No})
	return claims[p.No], err
}

// heldByWallets is the heldByUsers whose cost does not grow with the packet. The follower must be up to date.
func heldByWallets(credits *wallets.Follower) heldByUsers {
	return func(s sqldb.Session, p *packet.Packet, users []string) (wins []packet.Win, err error) {
		if p.IsSmall() {
			return everyClaim(s, p, users)
		}
		claims, err := credits.ClaimsOn(s, users, []packet.No{p.No})
		for _, claim := range claims {
			wins = append(wins, claim.Win)
		}
		return wins, err
	}
}

// weigh holds wins against a packet's claims, the earliest first. object gives any reason of the caller's own against one.
func weigh(s sqldb.Session, status packet.Status, wins []packet.Win, heldBy heldByUsers, object func(packet.Win) string) (Dispute, error) {
	held, err := readHoldings(s, status.Packet, wins, heldBy)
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
