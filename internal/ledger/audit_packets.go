package ledger

import (
	"cmp"
	"database/sql"
	"fmt"
	"hash/maphash"
	"slices"

	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
	"hongbao/internal/wallets"
)

const auditPagePackets = 1000

// recount is what the rows say of one packet. Fingerprints are sums of (slot + 1) × amount that may
// wrap: they show claims that differ from their shares without holding ten million of them.
type recount struct {
	packet.Status
	shares, claims          int
	shared, claimed         money.Total
	refunded                money.Total
	claimedSlots            []uint64
	claimPrint, sharesPrint int64
	claimants               []uint64 // a hash of each
	slotTwice               bool
}

func (r *Report) auditPackets(snapshot sqldb.Session, check *walletCheck) error {
	for after := packet.No(0); after < packet.MaxNo; {
		statuses, err := readStatuses(snapshot, selectStatus(snapshot.Dialect, noTexts)+" WHERE p.packet_no > ? ORDER BY p.packet_no LIMIT ?", int64(after), auditPagePackets)
		if err != nil {
			return err
		}
		// The ranges leave no gap, so rows that belong to no packet are seen too.
		last := packet.MaxNo
		if len(statuses) == auditPagePackets {
			last = statuses[len(statuses)-1].No
		}
		page := packetPage{report: r, check: check, recounts: map[packet.No]*recount{}}
		page.where = fmt.Sprintf("packet_no > %d AND packet_no <= %d", after, last)
		for _, status := range statuses {
			page.recounts[status.No] = &recount{Status: status}
		}
		for _, count := range []func(sqldb.Session) error{page.countClaims, page.countShares, page.countEntries} {
			if err := count(snapshot); err != nil {
				return err
			}
		}
		for _, status := range statuses {
			r.checkPacket(page.recounts[status.No])
			if status.Funding == packet.FromWallet {
				check.entry(Wallet{UserID: status.SenderID, Currency: status.Currency}, -status.Amount)
			}
		}
		after = last
	}
	return nil
}

type packetPage struct {
	report   *Report
	recounts map[packet.No]*recount
	check    *walletCheck
	where    string
}

func (p packetPage) recount(no packet.No, table string) *recount {
	if p.recounts[no] == nil {
		p.report.find("packet number %d does not exist, but has rows in %s", no, table)
		p.recounts[no] = &recount{Status: packet.Status{Packet: &packet.Packet{}}}
	}
	return p.recounts[no]
}

// countClaims reads through the view, so that the database unpacks the claims and not the code that wrote them.
func (p packetPage) countClaims(snapshot sqldb.Session) error {
	var no, slot, ticket, amount, atUs int64
	var user string
	query := "SELECT packet_no, slot, user_id, ticket, amount, claimed_at FROM hb_claims WHERE " + p.where
	return snapshot.Each(query, nil, func(rows *sql.Rows) error {
		if err := rows.Scan(&no, &slot, &user, &ticket, &amount, &atUs); err != nil {
			return err
		}
		c := p.recount(packet.No(no), "hb_claims")
		win := packet.Win{Claimant: packet.Claimant{User: user, Ticket: int(ticket)}, Slot: int(slot), Amount: amount, AtUs: atUs}
		c.add(win, p.check.seed)
		p.check.won(wallets.Claim{Win: win, No: packet.No(no), Currency: c.Currency, ToWallet: c.Funding == packet.FromWallet})
		return nil
	})
}

func (c *recount) add(win packet.Win, seed maphash.Seed) {
	c.claims++
	c.claimed = c.claimed.Add(win.Amount)
	c.claimPrint += int64(win.Slot+1) * win.Amount
	c.claimants = append(c.claimants, maphash.Comparable(seed, win.Claimant))
	if win.Slot >= 0 && win.Slot < c.Count {
		c.slotTwice = c.slotTwice || c.isClaimed(win.Slot)
		for win.Slot/64 >= len(c.claimedSlots) {
			c.claimedSlots = append(c.claimedSlots, 0)
		}
		c.claimedSlots[win.Slot/64] |= 1 << (win.Slot % 64)
	}
}

func (c *recount) isClaimed(slot int) bool {
	return slot >= 0 && slot/64 < len(c.claimedSlots) && c.claimedSlots[slot/64]&(1<<(slot%64)) != 0
}

func (c *recount) slotsFitProgress() bool {
	for slot := range max(min(c.SlotMark, c.Count), 64*len(c.claimedSlots)) {
		if c.isClaimed(slot) == c.IsFree(slot) {
			return false
		}
	}
	return !c.slotTwice
}

func (p packetPage) countShares(snapshot sqldb.Session) error {
	return eachChunk(snapshot, p.where, "", func(chunk Chunk, shares []int64) {
		c := p.recount(chunk.No, "hb_shares")
		for i, share := range shares {
			c.shares, c.shared = c.shares+1, c.shared.Add(share)
			if slot := chunk.Index*ChunkShares + i; c.isClaimed(slot) {
				c.sharesPrint += int64(slot+1) * share
			}
		}
	})
}

func (p packetPage) countEntries(snapshot sqldb.Session) error {
	query := "SELECT packet_no, user_id, currency, type, amount FROM hb_entries WHERE " + p.where
	return snapshot.Each(query, nil, func(rows *sql.Rows) error {
		var e Entry
		if err := rows.Scan(&e.PacketNo, &e.UserID, &e.Currency, &e.Type, &e.Amount); err != nil {
			return err
		}
		switch c := p.recount(e.PacketNo, "hb_entries"); {
		case e.Wallet != Wallet{UserID: c.SenderID, Currency: c.Currency}:
			p.report.find("packet %s: its %s entry is in the %s wallet of %q, not the sender's", c.ID, e.Type, e.Currency, e.UserID)
		default:
			c.refunded = c.refunded.Add(e.Amount)
		}
		return nil
	})
}

func (r *Report) checkPacket(c *recount) {
	r.Packets, r.Claims = r.Packets+1, r.Claims+c.claims
	expect := func(holds bool, format string, args ...any) {
		if !holds {
			r.find("packet %s: "+format, append([]any{c.ID}, args...)...)
		}
	}
	expect(c.Recovered() && c.shares == 0 || c.shares == c.Count && c.shared == money.Of(c.Amount),
		"it is %d in %d shares, but its %d stored shares add up to %s", c.Amount, c.Count, c.shares, c.shared)
	expect(c.claims == c.ClaimedCount && c.claimed == money.Of(c.ClaimedAmount),
		"it shows %d claimed in %d claims, but its %d claims add up to %s", c.ClaimedAmount, c.ClaimedCount, c.claims, c.claimed)
	expect(c.Recovered() || c.claimPrint == c.sharesPrint, "some claims differ from the shares of their slots")
	expect(c.slotsFitProgress(), "its claims are not on the slots that it shows as taken")
	slices.Sort(c.claimants)
	expect(len(slices.Compact(c.claimants)) == c.claims, "a user holds two of its slots under one ticket")
	expect(c.Outstanding() == 0 && !c.State.Live() || c.Outstanding() > 0 && (c.State.Live() || c.State == packet.Frozen),
		"it is %s with amount %d, claimed %d and refunded %d, which leaves %d", c.State, c.Amount, c.ClaimedAmount, c.RefundedAmount, c.Outstanding())
	expect(c.State.Live() != c.DueAt.IsZero(), "it is %s, which does not fit its due_at", c.State)
	expect(!c.InDoubt(), "it is in doubt: the database went back in time, and its wins or its refund may be missing")
	expect(c.State != packet.Frozen || c.InDoubt(), "it is frozen: answered wins conflict, and its money is held")
	books := r.books(c.Currency)
	if c.Funding == packet.FromWallet {
		expect(c.refunded == money.Of(c.RefundedAmount), "it shows %d refunded, but the sender got %s", c.RefundedAmount, c.refunded)
		books.InPackets = books.InPackets.Add(c.Outstanding())
	} else {
		expect(c.refunded == money.Total{}, "it is funded externally, but has entries in a wallet")
	}
	t := cmp.Or(books.ByFunding[c.Funding], &Totals{})
	t.Funded, t.Claimed = t.Funded.Add(c.Amount), t.Claimed.Plus(c.claimed)
	t.Refunded, t.Outstanding = t.Refunded.Add(c.RefundedAmount), t.Outstanding.Add(c.Outstanding())
	books.ByFunding[c.Funding] = t
}
