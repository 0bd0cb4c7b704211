package ledger

import (
	"context"
	"database/sql"
	"slices"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

const claimsBySlot, byPrimaryKey = "hb_claims_by_slot", "PRIMARY"

func selectClaims(d *sqldb.Dialect, index string) string {
	return "SELECT user_id, ticket, slot, amount, claimed_at FROM hb_claims" + d.Using(index) + " WHERE packet_no = ?"
}

func claimFields(w *packet.Win) []any { return []any{&w.User, &w.Ticket, &w.Slot, &w.Amount, &w.AtUs} }

// Claims lists up to limit claims of a packet in slot order, from a slot on.
func (l *Ledger) Claims(ctx context.Context, no packet.No, fromSlot, limit int) ([]packet.Win, error) {
	return sqldb.All(l.db.Read(ctx), claimFields, selectClaims(l.db.Dialect, claimsBySlot)+" AND slot >= ? ORDER BY slot LIMIT ?", int64(no), fromSlot, limit)
}

// ClaimsOf finds the claims that the users hold on a packet.
func (l *Ledger) ClaimsOf(ctx context.Context, no packet.No, users []string) ([]packet.Win, error) {
	return claimsOf(l.db.Read(ctx), no, users)
}

func claimsOf(s sqldb.Session, no packet.No, users []string) (claims []packet.Win, err error) {
	for chunk := range slices.Chunk(users, sqldb.MaxList) {
		found, err := sqldb.All(s, claimFields, selectClaims(s.Dialect, byPrimaryKey)+" AND user_id IN "+sqldb.Parameters(len(chunk)),
			append([]any{int64(no)}, sqldb.Arguments(chunk)...)...)
		if err != nil {
			return nil, err
		}
		claims = append(claims, found...)
	}
	return claims, nil
}

// ClaimsOn finds one user's claims on packets, in slot order.
func (l *Ledger) ClaimsOn(ctx context.Context, user string, nos []packet.No) (map[packet.No][]packet.Win, error) {
	return l.claimsByPacket(ctx, byPrimaryKey, "user_id = ? AND packet_no IN "+sqldb.Numbers(nos), user)
}

// AllClaims reads every claim of some small packets, in slot order.
func (l *Ledger) AllClaims(ctx context.Context, nos []packet.No) (map[packet.No][]packet.Win, error) {
	if len(nos) == 0 {
		return map[packet.No][]packet.Win{}, nil
	}
	return l.claimsByPacket(ctx, claimsBySlot, "packet_no IN "+sqldb.Numbers(nos))
}

func (l *Ledger) claimsByPacket(ctx context.Context, index, where string, args ...any) (map[packet.No][]packet.Win, error) {
	claims := map[packet.No][]packet.Win{}
	query := "SELECT user_id, ticket, slot, amount, claimed_at, packet_no FROM hb_claims" + l.db.Using(index) + " WHERE " + where
	err := l.db.Read(ctx).Each(query, args, func(rows *sql.Rows) error {
		var no packet.No
		var claim packet.Win
		err := rows.Scan(append(claimFields(&claim), &no)...)
		claims[no] = append(claims[no], claim)
		return err
	})
	for _, held := range claims { // an ORDER BY would tempt the planner into the packet's index
		slices.SortFunc(held, func(a, b packet.Win) int { return a.Slot - b.Slot })
	}
	return claims, err
}

// EachHolder visits every claim of the packets. It leaves out amounts and times, so that the index suffices.
func (l *Ledger) EachHolder(ctx context.Context, nos []packet.No, visit func(packet.No, packet.Win)) error {
	var no, slot, ticket int64
	var user string
	query := "SELECT packet_no, slot, user_id, ticket FROM hb_claims" + l.db.Using(claimsBySlot) + " WHERE packet_no IN " + sqldb.Numbers(nos)
	return l.db.Read(ctx).Each(query, nil, func(rows *sql.Rows) error {
		err := rows.Scan(&no, &slot, &user, &ticket)
		visit(packet.No(no), packet.Win{Claimant: packet.Claimant{User: user, Ticket: int(ticket)}, Slot: int(slot)})
		return err
	})
}

func claimsAt(tx sqldb.Session, no packet.No, slots []int) (map[int]packet.Claimant, error) {
	holders := make(map[int]packet.Claimant, len(slots))
	for chunk := range slices.Chunk(slots, sqldb.MaxList) {
		found, err := sqldb.All(tx, claimFields, selectClaims(tx.Dialect, claimsBySlot)+" AND slot IN "+sqldb.Numbers(chunk), int64(no))
		if err != nil {
			return nil, err
		}
		for _, claim := range found {
			holders[claim.Slot] = claim.Claimant
		}
	}
	return holders, nil
}
