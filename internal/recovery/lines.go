package recovery

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"hongbao/internal/events"
	"hongbao/internal/ledger"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/service"
)

const maxLineBytes = 16 << 20

// line is any of the objects that evidence can be. Other members are ignored.
type line struct {
	// A webhook's body, a page of the feed, or a batch's answer.
	Events  []line `json:"events"`
	Items   []line `json:"items"`
	Results []line `json:"results"`

	// An event.
	Type      string           `json:"type"`
	CreatedAt time.Time        `json:"created_at"`
	Data      events.EventData `json:"data"`

	// A grab's result.
	Outcome packet.Outcome `json:"outcome"`
	ClaimID string         `json:"claim_id"`
	Drop    *int           `json:"drop"`

	// A transfer, or a grab's result.
	UserID         string `json:"user_id"`
	Amount         int64  `json:"amount"`
	Currency       string `json:"currency"`
	Reference      string `json:"reference"`
	EntryID        string `json:"entry_id"`
	IdempotencyKey string `json:"idempotency_key"`
}

// facts is what some lines say.
type facts struct {
	sends     []sendFact
	wins      []winFact
	refunds   []refundFact
	transfers []transferFact
}

type sendFact struct {
	id   packet.ID
	data []byte // events.EventData
}

type winFact struct {
	id packet.ID
	packet.Win
}

type refundFact struct {
	id           packet.ID
	amount, atUs int64
}

type transferFact struct {
	ledger.Entry // the amount is positive
	key          string
}

func (f *facts) size() int { return len(f.sends) + len(f.wins) + len(f.refunds) + len(f.transfers) }

// readLines passes the facts of a file to keep, some thousands at a time.
func readLines(file io.Reader, currencies money.Currencies, keep func(*facts) error) error {
	const factsAtOnce = 20_000
	scanner := bufio.NewScanner(file)
	scanner.Buffer(nil, maxLineBytes)
	f, number := &facts{}, 0
	for scanner.Scan() {
		number++
		text := bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\uFEFF")))
		if len(text) == 0 {
			continue
		}
		var l line
		err := json.Unmarshal(text, &l)
		if err == nil {
			err = f.add(l, currencies)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if f.size() >= factsAtOnce {
			if err := keep(f); err != nil {
				return err
			}
			f = &facts{}
		}
	}
	if err := scanner.Err(); err != nil {
		return fmt.Errorf("line %d: %w", number+1, err)
	}
	return keep(f)
}

func (f *facts) add(l line, currencies money.Currencies) error {
	switch kind := strings.ToLower(l.Type); {
	case l.Events != nil || l.Items != nil || l.Results != nil:
		for _, inner := range slices.Concat(l.Events, l.Items, l.Results) {
			if err := f.add(inner, currencies); err != nil {
				return err
			}
		}
		return nil
	case l.Outcome.Holds():
		return f.addWin(l.ClaimID, l.UserID, l.Drop, l.Amount, time.Time{})
	case kind == packet.ClaimCreated.String():
		return f.addWin(l.Data.ClaimID, l.Data.UserID, l.Data.Drop, l.Data.Amount, l.CreatedAt)
	case kind == packet.PacketCreated.String(), kind == packet.PacketRefunded.String():
		return f.addSendOrRefund(l)
	case kind == string(ledger.Deposit), kind == string(ledger.Withdrawal):
		return f.addTransfer(l, ledger.EntryType(kind), currencies)
	case slices.Contains(packet.Outcomes, l.Outcome), l.Data.PacketID != "":
		return nil // it moved no money
	default:
		return errors.New("is not an event, a grab's result, a deposit or a withdrawal")
	}
}

func (f *facts) addWin(claimID, user string, drop *int, amount int64, at time.Time) error {
	id, slotText, _ := strings.Cut(claimID, "-")
	slot, err := strconv.Atoi(slotText)
	if _, wellFormed := packet.ID(id).No(); !wellFormed || err != nil || slot < 0 || slot >= packet.MaxCount {
		return fmt.Errorf("claim_id: %.50q is not one", claimID)
	}
	win := packet.Win{Claimant: packet.Claimant{User: user, Ticket: ledger.UnknownTicket}, Slot: slot, Amount: amount}
	if drop != nil {
		if win.Ticket = *drop; *drop < 0 || *drop >= packet.MaxDrops {
			return fmt.Errorf("drop: %d is not one", *drop)
		}
	}
	if !at.IsZero() {
		win.AtUs = at.UnixMicro()
	}
	f.wins = append(f.wins, winFact{packet.ID(id), win})
	return cmp.Or(packet.CheckUserID("user_id", user), money.CheckAmount("amount", amount))
}

func (f *facts) addSendOrRefund(l line) error {
	if _, wellFormed := l.Data.PacketID.No(); !wellFormed {
		return fmt.Errorf("packet_id: %.50q is not one", l.Data.PacketID)
	}
	if err := money.CheckAmount("amount", l.Data.Amount); err != nil {
		return err
	}
	if strings.EqualFold(l.Type, packet.PacketRefunded.String()) {
		f.refunds = append(f.refunds, refundFact{l.Data.PacketID, l.Data.Amount, cmp.Or(l.CreatedAt, time.Now()).UnixMicro()})
		return nil
	}
	data, err := json.Marshal(l.Data)
	f.sends = append(f.sends, sendFact{l.Data.PacketID, data})
	return cmp.Or(err, packet.CheckUserID("sender_id", l.Data.SenderID))
}

func (f *facts) addTransfer(l line, kind ledger.EntryType, currencies money.Currencies) (err error) {
	if l.IdempotencyKey == "" {
		return errors.New("idempotency_key: is required, or the transfer could be entered twice")
	}
	t := transferFact{ledger.Entry{Type: kind, Amount: l.Amount, Reference: l.Reference}, l.IdempotencyKey}
	if kind == ledger.Withdrawal {
		t.Amount = max(l.Amount, -l.Amount) // a request's is positive, and an answer's negative
	}
	t.Wallet = ledger.Wallet{UserID: l.UserID, Currency: cmp.Or(strings.ToUpper(l.Currency), money.DefaultCurrency)}
	if len(currencies) > 0 {
		_, err = currencies.Resolve(t.Currency)
	}
	if no, err := strconv.ParseInt(l.EntryID, 36, 64); err == nil {
		t.No = packet.No(no)
	}
	_, invalid := service.NewTransfer(t.key, t.Entry)
	f.transfers = append(f.transfers, t)
	return cmp.Or(packet.CheckUserID("user_id", l.UserID), err, invalid)
}
