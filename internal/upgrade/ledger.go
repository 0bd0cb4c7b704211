package upgrade

import (
	"database/sql"
	"slices"

	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
	"hongbao/internal/wallets"
)

// pageRows is large because the users of a page are spread over every bucket of hb_wallets.
const pageRows = 20_000

const countClaims = "SELECT COALESCE(SUM(claimed_count), 0) FROM hb_progress"

// The claims come before the balances, so that a wallet's row has its full size from the start.
var ledgerSteps = []step{
	{"copying users' claims", countClaims, copyUsersClaims},
	{"copying balances", "SELECT COUNT(*) FROM hb_old_wallets", copyBalances},
	{"copying packets' claims", countClaims, copyPacketsClaims},
	{"tidying entries", "SELECT COUNT(*) FROM hb_entries", deleteSendEntries},
}

func copyUsersClaims(tx sqldb.Session, after key) (int, key, error) {
	const order = "c.user_id, c.packet_no, c.ticket"
	later, args := compare(tx, order, ">", after.User, int64(after.No), after.Number)
	claims, err := sqldb.All(tx,
		func(c *wallets.Claim) []any {
			return []any{&c.User, (*int64)(&c.No), &c.Ticket, &c.Slot, &c.Amount, &c.AtUs, &c.Currency, &c.ToWallet}
		},
		"SELECT "+order+", c.slot, c.amount, c.claimed_at,"+
			" COALESCE(p.currency, ''), COALESCE(p.funding, '') = 'wallet'"+
			" FROM hb_old_claims c"+tx.Using("PRIMARY")+" LEFT JOIN hb_packets p ON p.packet_no = c.packet_no"+
			" WHERE "+later+" ORDER BY "+order+" LIMIT ?", append(args, pageRows)...)
	if err != nil || len(claims) == 0 {
		return 0, after, err
	}
	last := claims[len(claims)-1]
	return len(claims), key{User: last.User, No: last.No, Number: int64(last.Ticket)}, wallets.Import(tx, claims)
}

func copyBalances(tx sqldb.Session, after key) (int, key, error) {
	const order = "user_id, currency"
	later, args := compare(tx, order, ">", after.User, after.Currency)
	balances, err := sqldb.All(tx,
		func(c *wallets.Change) []any { return []any{&c.UserID, &c.Currency, &c.Amount.Low, &c.Amount.Carry} },
		"SELECT "+order+", balance, carry FROM hb_old_wallets WHERE "+later+" ORDER BY "+order+" LIMIT ?",
		append(args, pageRows)...)
	if err != nil || len(balances) == 0 {
		return 0, after, err
	}
	last := balances[len(balances)-1]
	return len(balances), key{User: last.UserID, Currency: last.Currency}, wallets.Add(tx, balances)
}

func copyPacketsClaims(tx sqldb.Session, after key) (int, key, error) {
	const order = "packet_no, slot"
	later, args := compare(tx, order, ">", int64(after.No), after.Number)
	query := "SELECT " + order + ", user_id, ticket, amount, claimed_at FROM hb_old_claims" +
		tx.Using("hb_claims_by_slot") + " WHERE " + later + " ORDER BY " + order + " LIMIT ?"
	var runs []ledger.Run
	var no packet.No
	var win packet.Win
	count, into := 0, []any{(*int64)(&no), &win.Slot, &win.User, &win.Ticket, &win.Amount, &win.AtUs}
	err := tx.Each(query, append(args, pageRows), func(rows *sql.Rows) error {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if len(runs) == 0 || runs[len(runs)-1].No != no {
			runs = append(runs, ledger.Run{No: no})
		}
		run := &runs[len(runs)-1]
		run.Wins = append(run.Wins, win)
		count++
		return nil
	})
	if err != nil {
		return 0, after, err
	}
	for _, run := range runs {
		if err := addGaps(tx, run, after); err != nil {
			return 0, after, err
		}
	}
	return count, key{No: no, Number: int64(win.Slot)}, ledger.InsertRuns(tx, runs)
}

// addGaps notes the slots that a packet's claims pass over. Settlement would take them for claimed.
func addGaps(tx sqldb.Session, run ledger.Run, pageBefore key) error {
	var progress packet.Progress
	if run.No == pageBefore.No {
		progress.SlotMark = int(pageBefore.Number) + 1
	}
	for _, win := range run.Wins {
		progress.TakeSlot(win.Slot)
	}
	if progress.Gaps == "" {
		return nil
	}
	var earlier []byte
	if err := tx.Scan("SELECT gaps FROM hb_progress WHERE packet_no = ?", []any{int64(run.No)}, &earlier); err != nil {
		return err
	}
	gaps := slices.Concat(earlier, []byte(progress.Gaps))
	return tx.Exec("UPDATE hb_progress SET gaps = ? WHERE packet_no = ?", gaps, int64(run.No))
}

// deleteSendEntries removes what would now count twice, since a packet's row stands for its send.
func deleteSendEntries(tx sqldb.Session, after key) (int, key, error) {
	const order = "user_id, currency, entry_no"
	later, args := compare(tx, order, ">", after.User, after.Currency, int64(after.No))
	keys, err := sqldb.All(tx, func(k *key) []any { return []any{&k.User, &k.Currency, (*int64)(&k.No)} },
		"SELECT "+order+" FROM hb_entries WHERE "+later+" ORDER BY "+order+" LIMIT ?", append(args, pageRows)...)
	if err != nil || len(keys) == 0 {
		return 0, after, err
	}
	last := keys[len(keys)-1]
	inPage, lastArgs := compare(tx, order, "<=", last.User, last.Currency, int64(last.No))
	err = tx.Exec("DELETE FROM hb_entries WHERE type = 'send' AND "+later+" AND "+inPage, append(args, lastArgs...)...)
	return len(keys), last, err
}
