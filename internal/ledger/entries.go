package ledger

import (
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// EntryType says what is on the other side of an entry.
type EntryType string

// The types of entry. The other side of the first two is the world outside, and of the rest a packet.
const (
	Deposit    EntryType = "deposit"
	Withdrawal EntryType = "withdrawal"
	Send       EntryType = "send"
	Claim      EntryType = "claim"
	Refund     EntryType = "refund"
)

// Entry is one change of a wallet. A send has no row of its own but its packet's, nor a claim.
type Entry struct {
	Wallet
	No        packet.No
	Type      EntryType
	Amount    int64 // signed
	PacketNo  packet.No
	Reference string
}

func insertEntries(tx sqldb.Session, entries []Entry) error {
	return sqldb.Insert(tx, "hb_entries (user_id, currency, entry_no, type, amount, packet_no, reference)", "", entries,
		func(args []any, e *Entry) []any {
			return append(args, e.UserID, e.Currency, int64(e.No), string(e.Type), e.Amount, int64(e.PacketNo), e.Reference)
		})
}
