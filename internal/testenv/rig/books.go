package rig

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"hongbao/internal/ledger"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
	"hongbao/internal/testenv"
)

// Sender pays for every packet of Send, and starts with just enough.
const Sender = "sender"

// Life is how long a packet of Send stays open.
const Life = time.Hour

// Share is the amount of a slot in a packet of Send. No two slots have the same.
func Share(slot int) int64 { return int64(100 + slot) }

// Wallet is a user's wallet in the default currency.
func Wallet(user string) ledger.Wallet {
	return ledger.Wallet{UserID: user, Currency: money.DefaultCurrency}
}

// Send puts a packet straight into the ledger, so that no node knows it and its pool was never loaded.
func (s *Site) Send(count int) *packet.Packet {
	s.t.Helper()
	return s.send(count, nil)
}

// Rain is Send for a rain. Its secret is fixed, so the same drops are lucky in every run.
func (s *Site) Rain(count int, rain packet.Rain) *packet.Packet {
	s.t.Helper()
	return s.send(count, &rain)
}

func (s *Site) send(count int, rain *packet.Rain) *packet.Packet {
	s.t.Helper()
	order, shares := packet.DefaultOrder(), make([]int64, count)
	order.Rain = rain
	order.SenderID, order.Currency, order.Count, order.ExpiresIn = Sender, money.DefaultCurrency, count, int(Life.Seconds())
	for slot := range shares {
		shares[slot] = Share(slot)
		order.Amount += shares[slot]
	}
	deposit := ledger.Entry{Wallet: Wallet(Sender), No: packet.NewNo(s.Now()), Type: ledger.Deposit, Amount: order.Amount}
	p, err := order.Packet(packet.NewNo(s.Now()))
	s.must(err)
	clear(p.Secret)
	send := ledger.Entry{Wallet: Wallet(Sender), No: p.No, Type: ledger.Send, Amount: -p.Amount, PacketNo: p.No}
	s.Post(&ledger.Move{Entry: deposit}, &ledger.Move{Entry: send, Packet: p, Shares: ledger.PackShares(shares)})
	return p
}

// Post applies moves, each under a key of its own.
func (s *Site) Post(moves ...*ledger.Move) {
	s.t.Helper()
	for _, move := range moves {
		move.Key = sha256.Sum256(fmt.Append(nil, move.Entry))
	}
	s.must(s.Ledger.Post(s.t.Context(), s.Reader().Unwritten, moves))
	for _, move := range moves {
		s.must(move.Refusal)
	}
}

// Win is a user's win of a slot in a packet of Send.
func (s *Site) Win(user string, slot int) packet.Win {
	return packet.Win{Claimant: packet.Claimant{User: user}, Slot: slot, Amount: Share(slot), AtUs: s.Now().UnixMicro()}
}

// Progress reads a packet's progress, without waiting for settlement.
func (s *Site) Progress(p *packet.Packet) packet.Progress {
	s.t.Helper()
	progresses, err := s.Ledger.Progresses(s.t.Context(), []packet.No{p.No})
	s.must(err)
	return progresses[p.No]
}

// AwaitState waits until the ledger has a packet in a state.
func (s *Site) AwaitState(p *packet.Packet, state packet.State) {
	s.t.Helper()
	testenv.Eventually(s.t, "the packet is "+string(state), func() bool { return s.Progress(p).State == state })
}

// WantBalances checks wallets as far as they are settled.
func (s *Site) WantBalances(want map[string]int64) {
	s.t.Helper()
	credits := s.Reader().Unwritten
	for user, amount := range want {
		var balance money.Total
		s.must(s.LedgerDB.Write(s.t.Context(), func(tx sqldb.Session) error {
			balances, err := credits.Lock(tx, []ledger.Wallet{Wallet(user)})
			balance = balances[Wallet(user)]
			return err
		}))
		if balance != money.Of(amount) {
			s.t.Errorf("%s has %s, want %d", user, balance, amount)
		}
	}
}

// StoredBalance is what a wallet's row says, without the credits that are not written yet.
func (s *Site) StoredBalance(user string) int64 {
	s.t.Helper()
	const query = "SELECT balance FROM hb_wallets WHERE user_id = ? AND currency = ?"
	return s.Number(s.LedgerDB, query, user, money.DefaultCurrency)
}

// Findings is what an audit finds, one to a line.
func (s *Site) Findings() string {
	s.t.Helper()
	report, err := s.Ledger.Audit(s.t.Context())
	s.must(err)
	return strings.Join(report.Findings, "\n")
}

// WantBooks waits for an empty journal, and then checks wallets and audits the ledger.
func (s *Site) WantBooks(balances map[string]int64) {
	s.t.Helper()
	s.AwaitSettled()
	s.WantBalances(balances)
	if findings := s.Findings(); findings != "" {
		s.t.Errorf("the audit found:\n%s", findings)
	}
}

// Number runs a query for one number.
func (s *Site) Number(db *sqldb.DB, query string, args ...any) (n int64) {
	s.t.Helper()
	s.must(db.Read(s.t.Context()).Scan(query, args, &n))
	return n
}

// Exec changes rows behind the product's back.
func (s *Site) Exec(db *sqldb.DB, statement string, args ...any) {
	s.t.Helper()
	s.must(db.Write(s.t.Context(), func(tx sqldb.Session) error { return tx.Exec(statement, args...) }))
}
