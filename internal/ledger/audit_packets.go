package ledger

import (
	"cmp"
	"database/sql"

	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

const auditPagePackets = 1000

// recount is what the rows say of one packet. Fingerprints are sums of (slot + 1) × amount that may
// wrap: they show claims that differ from their shares without holding ten million of them.
type recount struct {
	packet.Status
	shares, claims          int
	shared, claimed         money.Total
	sent, refunded          money.Total
	claimedSlots            []uint64
	claimPrint, sharesPrint int64
}

func (r *Report) auditPackets(snapshot sqldb.Session) error {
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
		page := packetPage{report: r, recounts: map[packet.No]*recount{}, args: []any{int64(after), int64(last)}}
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
		}
		after = last
	}
	return nil
}

type packetPage struct {
	report   *Report
	recounts map[packet.No]*recount
	args     []any
}

const inPage = "packet_no > ? AND packet_no <= ?"

func (p packetPage) recount(no packet.No, table string) *recount {
	if p.recounts[no] == nil {
		p.report.find("packet number %d does not exist, but has rows in %s", no, table)
		p.recounts[no] = &recount{Status: packet.Status{Packet: &packet.Packet{}}}
	}
	return p.recounts[no]
}

func (p packetPage) countClaims(snapshot sqldb.Session) error {
	var no, slot, amount int64
	return snapshot.Each("SELECT packet_no, slot, amount FROM hb_claims WHERE "+inPage, p.args, func(rows *sql.Rows) error {
		if err := rows.Scan(&no, &slot, &amount); err != nil {
			return err
		}
		c := p.recount(packet.No(no), "hb_claims")
		c.claims, c.claimed, c.claimPrint = c.claims+1, c.claimed.Add(amount), c.claimPrint+(slot+1)*amount
		if slot >= 0 && slot < int64(c.Count) {
			for int(slot/64) >= len(c.claimedSlots) {
				c.claimedSlots = append(c.claimedSlots, 0)
			}
			c.claimedSlots[slot/64] |= 1 << (slot % 64)
		}
		return nil
	})
}

func (p packetPage) countShares(snapshot sqldb.Session) error {
	return eachChunk(snapshot, inPage, p.args, func(chunk Chunk, shares []int64) {
		c := p.recount(chunk.No, "hb_shares")
		for i, share := range shares {
			c.shares, c.shared = c.shares+1, c.shared.Add(share)
			if slot := chunk.Index*ChunkShares + i; slot >= 0 && slot/64 < len(c.claimedSlots) && c.claimedSlots[slot/64]&(1<<(slot%64)) != 0 {
				c.sharesPrint += int64(slot+1) * share
			}
		}
	})
}

func (p packetPage) countEntries(snapshot sqldb.Session) error {
	query := "SELECT packet_no, user_id, currency, type, amount FROM hb_entries WHERE " + inPage
	return snapshot.Each(query, p.args, func(rows *sql.Rows) error {
		var e Entry
		if err := rows.Scan(&e.PacketNo, &e.UserID, &e.Currency, &e.Type, &e.Amount); err != nil {
			return err
		}
		switch c := p.recount(e.PacketNo, "hb_entries"); {
		case e.Wallet != Wallet{c.SenderID, c.Currency}:
			p.report.find("packet %s: its %s entry is in the %s wallet of %q, not the sender's", c.ID, e.Type, e.Currency, e.UserID)
		case e.Type == Send:
			c.sent = c.sent.Add(-e.Amount)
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
	expect(c.Outstanding() == 0 && !c.State.Live() || c.Outstanding() > 0 && (c.State.Live() || c.State == packet.Frozen),
		"it is %s with amount %d, claimed %d and refunded %d, which leaves %d", c.State, c.Amount, c.ClaimedAmount, c.RefundedAmount, c.Outstanding())
	expect(c.State.Live() != c.DueAt.IsZero(), "it is %s, which does not fit its due_at", c.State)
	expect(!c.InDoubt(), "it is in doubt: the database went back in time, and its wins or its refund may be missing")
	expect(c.State != packet.Frozen || c.InDoubt(), "it is frozen: answered wins conflict, and its money is held")
	books := r.books(c.Currency)
	if c.Funding == packet.FromWallet {
		expect(c.sent == money.Of(c.Amount), "its amount is %d, but the sender paid %s", c.Amount, c.sent)
		expect(c.refunded == money.Of(c.RefundedAmount), "it shows %d refunded, but the sender got %s", c.RefundedAmount, c.refunded)
		books.InPackets = books.InPackets.Add(c.Outstanding())
	} else {
		expect(c.sent == money.Total{} && c.refunded == money.Total{}, "it is funded externally, but has entries in a wallet")
	}
	t := cmp.Or(books.ByFunding[c.Funding], &Totals{})
	t.Funded, t.Claimed = t.Funded.Add(c.Amount), t.Claimed.Plus(c.claimed)
	t.Refunded, t.Outstanding = t.Refunded.Add(c.RefundedAmount), t.Outstanding.Add(c.Outstanding())
	books.ByFunding[c.Funding] = t
}
