package witness

import (
	"database/sql"
	"errors"
	"fmt"
)

// Books is the ledger's rows.
type Books struct {
	Packets  map[string]Packet
	Payments []Payment
	Entries  []Entry
	Balances map[string]int64
}

// Packet is what the ledger says of a packet or rain.
type Packet struct {
	State                     string
	Amount, Claimed, Refunded int64
}

// Payment is a settled win.
type Payment struct {
	Claimant
	Claim
}

// Entry is a deposit, withdrawal, send or refund.
type Entry struct {
	Type, User string
	Subject    string // the packet, or else the reference
	Amount     int64
}

func readBooks(db *sql.DB) (*Books, error) {
	books := &Books{Packets: map[string]Packet{}, Balances: map[string]int64{}}
	var (
		name    string
		number  int64
		packet  Packet
		payment Payment
		entry   Entry
	)
	return books, errors.Join(
		each(db, "SELECT p.id, s.state, p.amount, s.claimed_amount, s.refunded_amount FROM hb_packets p JOIN hb_progress s ON s.packet_no = p.packet_no",
			func() { books.Packets[name] = packet }, &name, &packet.State, &packet.Amount, &packet.Claimed, &packet.Refunded),
		each(db, "SELECT COALESCE(packet_id, ''), user_id, ticket, slot, amount FROM hb_claims",
			func() {
				payment.ID = fmt.Sprintf("%s-%d", payment.Packet, number)
				books.Payments = append(books.Payments, payment)
			}, &payment.Packet, &payment.User, &payment.Drop, &number, &payment.Amount),
		each(db, "SELECT e.type, e.user_id, COALESCE(p.id, ''), e.reference, e.amount FROM hb_entries e LEFT JOIN hb_packets p ON p.packet_no = e.packet_no",
			func() {
				if entry.Subject == "" {
					entry.Subject = name
				}
				books.Entries = append(books.Entries, entry)
			}, &entry.Type, &entry.User, &entry.Subject, &name, &entry.Amount),
		// A packet's own row is its sender's entry.
		each(db, "SELECT 'send', sender_id, id, -amount FROM hb_packets",
			func() { books.Entries = append(books.Entries, entry) }, &entry.Type, &entry.User, &entry.Subject, &entry.Amount),
		each(db, "SELECT user_id, balance + (carry << 62) FROM hb_wallets", func() { books.Balances[name] = number }, &name, &number),
	)
}

func each(db *sql.DB, query string, visit func(), into ...any) error {
	rows, err := db.Query(query)
	if err != nil {
		return fmt.Errorf("%s: %w", query, err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}
