package ledger

import (
	"context"
	"slices"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

const byPrimaryKey = "PRIMARY"

func bySlot(a, b packet.Win) int { return a.Slot - b.Slot }

// Claims lists up to limit claims of a packet in slot order, from a slot on.
func (l *Ledger) Claims(ctx context.Context, no packet.No, fromSlot, limit int) (claims []packet.Win, err error) {
	// A run may hold one claim or many, so the runs are bounded by their slots. Gaps may leave that short.
	const where = "packet_no = ? AND end_slot > ? AND end_slot < ? + " +
		"(SELECT end_slot FROM hb_claim_runs WHERE packet_no = ? AND end_slot > ? ORDER BY end_slot LIMIT 1) ORDER BY end_slot"
	for before := -1; len(claims) > before && len(claims) < limit; {
		before = len(claims)
		args := []any{int64(no), fromSlot, limit + runClaims, int64(no), fromSlot}
		err := eachClaim(l.db.Read(ctx), where, args, func(_ packet.No, claim packet.Win) {
			if claim.Slot >= fromSlot && len(claims) < limit {
				claims, fromSlot = append(claims, claim), claim.Slot+1
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return claims, nil
}

// AllClaims reads every claim of some small packets, in slot order.
func (l *Ledger) AllClaims(ctx context.Context, nos []packet.No) (map[packet.No][]packet.Win, error) {
	return readClaims(l.db.Read(ctx), nos)
}

func readClaims(s sqldb.Session, nos []packet.No) (map[packet.No][]packet.Win, error) {
	claims := make(map[packet.No][]packet.Win, len(nos))
	if len(nos) == 0 {
		return claims, nil
	}
	return claims, eachClaim(s, "packet_no IN "+sqldb.Numbers(nos)+" ORDER BY packet_no, end_slot", nil,
		func(no packet.No, claim packet.Win) { claims[no] = append(claims[no], claim) })
}

// EachHolder visits every claim of the packets.
func (l *Ledger) EachHolder(ctx context.Context, nos []packet.No, visit func(packet.No, packet.Win)) error {
	return eachClaim(l.db.Read(ctx), "packet_no IN "+sqldb.Numbers(nos), nil, visit)
}

// claimsAt reads the claims on some sorted slots, in slot order.
func claimsAt(s sqldb.Session, no packet.No, slots []int) (claims []packet.Win, err error) {
	for len(slots) > 0 {
		n := 1 // slots that are near each other share a query
		for n < len(slots) && slots[n] < slots[n-1]+8*runClaims {
			n++
		}
		near := slots[:n]
		args := []any{int64(no), near[0], near[n-1] + runClaims}
		err := eachClaim(s, "packet_no = ? AND end_slot > ? AND end_slot <= ? ORDER BY end_slot", args, func(_ packet.No, claim packet.Win) {
			if _, asked := slices.BinarySearch(near, claim.Slot); asked {
				claims = append(claims, claim)
			}
		})
		if err != nil {
			return nil, err
		}
		slots = slots[n:]
	}
	return claims, nil
}
