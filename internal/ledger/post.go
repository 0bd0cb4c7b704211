package ledger

import (
	"context"
	"crypto/sha256"
	"database/sql"

	"hongbao/internal/money"
	"hongbao/internal/outbox"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/sqldb"
	"hongbao/internal/wallets"
)

// Digest is a SHA-256 of an idempotency key with its scope, or of a request.
type Digest = [sha256.Size]byte

// Move is a deposit, a withdrawal or a send.
type Move struct {
	Key, Request Digest
	Entry                       // for a send, No and PacketNo are the packet's number
	Packet       *packet.Packet // a send's packet
	Shares       [][]byte       // a send's shares, from PackShares
	Allowance    Allowance      // a send's daily limits
	// Objection is a refusal that depends on the moment. It applies only if the key is new,
	// since a repeat gets the first answer at any later time.
	Objection error
	// FormerRequest is the digest that earlier versions stored for this request, if it differs from Request.
	FormerRequest Digest

	Receipt  Receipt // set by Post
	Refusal  error   // set by Post instead
	Repeated bool    // set by Post if the key had been used
}

// Receipt is the outcome of a move. For a repeat, it is that of the first time.
type Receipt struct {
	No      packet.No
	Balance money.Total
}

type request struct {
	digest Digest
	Receipt
}

// Post applies moves in order, in one transaction. A refused move leaves no trace and does not affect
// the others. After sqldb.ErrDuplicate nothing was applied: draw new numbers, and post again.
func (l *Ledger) Post(ctx context.Context, credits *wallets.Follower, moves []*Move) error {
	touched := make([]Wallet, len(moves))
	for i, move := range moves {
		touched[i] = move.Wallet
	}
	return l.Commit(ctx, func(tx sqldb.Session) error {
		// Locking first makes a concurrent repeat wait here, and then find the key.
		balances, err := credits.Lock(tx, touched)
		if err != nil {
			return err
		}
		known, err := readRequests(tx, moves)
		if err != nil {
			return err
		}
		var accepted []*Move
		var changes []wallets.Change
		spent := spending{}
		for _, move := range moves {
			if first, repeated := known[move.Key]; repeated {
				move.repeat(first)
				continue
			}
			if move.apply(balances[move.Wallet]); move.Refusal == nil {
				if move.Refusal, err = spent.check(tx, move); err != nil {
					return err
				}
			}
			if move.Refusal == nil {
				balances[move.Wallet] = move.Receipt.Balance
				changes = append(changes, wallets.Change{Wallet: move.Wallet, Amount: money.Of(move.Amount)})
				known[move.Key] = request{move.Request, move.Receipt}
				accepted = append(accepted, move)
			}
		}
		if err := spent.store(tx, accepted); err != nil {
			return err
		}
		if err := wallets.Add(tx, changes); err != nil {
			return err
		}
		return l.recordMoves(tx, accepted)
	})
}

func (m *Move) repeat(first request) {
	m.Receipt, m.Refusal, m.Repeated = first.Receipt, nil, true
	if first.digest != m.Request && first.digest != m.FormerRequest {
		m.Refusal = problem.New(problem.IdempotencyConflict, "Idempotency-Key: was already used for a different request")
	}
}

func (m *Move) apply(balance money.Total) {
	m.Receipt, m.Refusal, m.Repeated = Receipt{m.No, balance.Add(m.Amount)}, m.Objection, false
	switch {
	case m.Refusal != nil:
	case m.Amount < 0 && m.Receipt.Balance.Negative():
		m.Refusal = problem.New(problem.InsufficientFunds, "amount: is %d, and the %s wallet holds %s", -m.Amount, m.Currency, balance)
	case m.Type == Deposit && m.Receipt.Balance.Exceeds(money.MaxAmount):
		m.Refusal = problem.New(problem.LimitExceeded, "amount: would take the balance past %d", int64(money.MaxAmount))
	}
}

func readRequests(tx sqldb.Session, moves []*Move) (map[Digest]request, error) {
	keys := make([]any, len(moves))
	for i, move := range moves {
		keys[i] = move.Key[:]
	}
	known := make(map[Digest]request, len(moves))
	query := "SELECT key_digest, request_digest, result_no, balance, carry FROM hb_requests WHERE key_digest IN " + sqldb.Parameters(len(keys))
	return known, tx.Each(query, keys, func(rows *sql.Rows) error {
		var key, digest sql.RawBytes
		var first request
		if err := rows.Scan(&key, &digest, &first.No, &first.Balance.Low, &first.Balance.Carry); err != nil {
			return err
		}
		copy(first.digest[:], digest)
		known[Digest(key)] = first
		return nil
	})
}

func (l *Ledger) recordMoves(tx sqldb.Session, moves []*Move) error {
	var entries []Entry
	var sends []*Move
	var events []packet.Event
	for _, move := range moves {
		if move.Packet == nil {
			entries = append(entries, move.Entry)
		} else { // a packet's row is its sender's entry
			sends = append(sends, move)
			created := packetEvent(packet.PacketCreated, move.No, move.Packet.Amount, move.No.Time())
			created.User = move.receipt()
			events = append(events, created)
		}
	}
	if err := insertEntries(tx, entries); err != nil {
		return err
	}
	if err := insertPackets(tx, sends); err != nil {
		return err
	}
	if err := insertShares(tx, sends); err != nil {
		return err
	}
	if err := outbox.Publish(tx, l.now(), events); err != nil {
		return err
	}
	return sqldb.Insert(tx, "hb_requests (key_digest, request_digest, result_no, balance, carry)", "", moves,
		func(args []any, move **Move) []any {
			m := *move
			return append(args, m.Key[:], m.Request[:], int64(m.No), m.Receipt.Balance.Low, m.Receipt.Balance.Carry)
		})
}
