package service

import (
	"cmp"
	"context"
	"time"

	"hongbao/internal/ledger"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/wallets"
)

const maxReferenceCharacters = 200

// Wallet checks a user id and a currency, which may be empty for the default.
func (s *Service) Wallet(user, currency string) (ledger.Wallet, error) {
	currency, err := s.Currencies.Resolve(currency)
	return ledger.Wallet{UserID: user, Currency: currency}, cmp.Or(packet.CheckUserID("user_id", user), err)
}

var errRolledBack = problem.New(problem.Unavailable,
	"the database went back in time, so nothing is sent or withdrawn until the operator resumes")

// NewTransfer checks a deposit or a withdrawal of a positive amount, and ties it to its idempotency key.
func NewTransfer(key string, entry ledger.Entry) (*ledger.Move, error) {
	move, err := newMove(string(entry.Type), entry.UserID, key, []any{entry.Currency, entry.Amount, entry.Reference})
	err = cmp.Or(money.CheckAmount("amount", entry.Amount), packet.CheckLabel("reference", entry.Reference, maxReferenceCharacters), err)
	if err != nil {
		return nil, err
	}
	if entry.Type == ledger.Withdrawal {
		entry.Amount = -entry.Amount
	}
	move.Entry = entry
	return move, nil
}

// Transfer makes a deposit or a withdrawal, and returns its entry and the balance after it.
func (s *Service) Transfer(ctx context.Context, key string, entry ledger.Entry) (ledger.Entry, money.Total, error) {
	move, err := NewTransfer(key, entry)
	if err != nil {
		return entry, money.Total{}, err
	}
	err = s.post(ctx, move, func(now time.Time) {
		move.No = packet.NewNo(now)
		move.Objection = s.limitTransfer(entry)
	})
	entry = move.Entry
	entry.No = move.Receipt.No
	return entry, move.Receipt.Balance, err
}

func (s *Service) limitTransfer(entry ledger.Entry) error {
	switch rules := s.Settings.Rules(); {
	case entry.Type == ledger.Deposit:
		return nil
	case rules.DeniedUsers[entry.UserID]:
		return problem.New(problem.Forbidden, "user_id: is on the deny list, and cannot withdraw")
	case *rules.RolledBack:
		return errRolledBack
	default:
		return nil
	}
}

// History lists a wallet's changes, newest first.
func (s *Service) History(ctx context.Context, wallet ledger.Wallet, before wallets.Place, limit int) ([]ledger.Line, error) {
	return givingWay(ctx, s, nil, func() ([]ledger.Line, error) { return s.Reader.History(ctx, wallet, before, limit) })
}
