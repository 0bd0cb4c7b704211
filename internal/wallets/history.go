package wallets

import (
	"math/rand/v2"
	"slices"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

const (
	// A row with more than recentBytes of claims, about 16, gives them up to hb_history.
	recentBytes = 300
	// Reading each row back would double the cost of a write. So one claim in lookOdds, by chance, has its row looked at.
	lookOdds = 16
)

// moveToHistory keeps the rows of busy users short. They must be locked.
func moveToHistory(tx sqldb.Session, changes []Change) error {
	var users []string
	picked := map[Wallet]bool{}
	for i := range changes {
		if c := &changes[i]; c.count > rand.IntN(lookOdds) {
			users, picked[c.Wallet] = append(users, c.UserID), true
		}
	}
	var older []Claim
	var emptied []Change
	for chunk := range slices.Chunk(slices.Compact(users), usersAtOnce) {
		rows, err := readRows(tx, chunk, recentBytes)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if picked[row.Wallet] {
				older = append(older, row.Recent...)
				emptied = append(emptied, Change{Wallet: row.Wallet, bucket: BucketOf(row.UserID)})
			}
		}
	}
	err := sqldb.Insert(tx, "hb_history ("+historyColumns+")", "", older, func(args []any, c *Claim) []any {
		toWallet := 0
		if c.ToWallet {
			toWallet = 1
		}
		return append(args, c.User, c.Currency, c.AtUs, int64(c.No), c.Slot, c.Ticket, c.Amount, toWallet)
	})
	if err != nil {
		return err
	}
	return upsert(tx, emptied, "has_older = 1, recent = new(recent)")
}

const historyColumns = "user_id, currency, claimed_at, packet_no, slot, ticket, amount, to_wallet"

func readHistory(s sqldb.Session, rest string, args ...any) ([]Claim, error) {
	return sqldb.All(s, func(c *Claim) []any {
		return []any{&c.User, &c.Currency, &c.AtUs, &c.No, &c.Slot, &c.Ticket, &c.Amount, &c.ToWallet}
	}, "SELECT "+historyColumns+" FROM hb_history"+rest, args...)
}

// OlderOn finds the claims in hb_history that some users hold on some packets. One of the two lists must be short.
func OlderOn(s sqldb.Session, users []string, nos []packet.No) (claims []Claim, err error) {
	for someUsers := range slices.Chunk(users, sqldb.MaxList) {
		for someNos := range slices.Chunk(nos, sqldb.MaxList) {
			found, err := readHistory(s, s.Using("hb_history_by_packet")+" WHERE user_id IN "+sqldb.Parameters(len(someUsers))+
				" AND packet_no IN "+sqldb.Numbers(someNos), sqldb.Arguments(someUsers)...)
			if err != nil {
				return nil, err
			}
			claims = append(claims, found...)
		}
	}
	return claims, nil
}

// OlderPage lists up to limit of a wallet's claims in hb_history that are older than a place, newest first.
func OlderPage(s sqldb.Session, wallet Wallet, before Place, onlyToWallet bool, limit int) ([]Claim, error) {
	where := " WHERE user_id = ? AND currency = ? AND claimed_at <= ? AND (claimed_at, packet_no, slot) < (?, ?, ?)"
	if onlyToWallet {
		where += " AND to_wallet = 1"
	}
	return readHistory(s, s.Using("PRIMARY")+where+" ORDER BY claimed_at DESC, packet_no DESC, slot DESC LIMIT ?",
		wallet.UserID, wallet.Currency, before.AtUs, before.AtUs, int64(before.No), before.Slot, limit)
}

// Import gives wallets claims whose amounts their balances have already, for a migration.
func Import(tx sqldb.Session, claims []Claim) error {
	changes := make([]Change, len(claims))
	for i := range claims {
		c := &claims[i]
		changes[i] = Change{Wallet: c.Wallet(), bucket: BucketOf(c.User), claims: c.pack(nil), count: 1}
	}
	return writeClaims(tx, merge(changes))
}
