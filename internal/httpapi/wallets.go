package httpapi

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"hongbao/internal/ledger"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/wallets"
)

// TransferRequest is a deposit or a withdrawal.
type TransferRequest struct {
	Amount    int64  `json:"amount" minimum:"1" maximum:"9007199254740991" doc:"In minor units, such as fen." example:"10000"`
	Currency  string `json:"currency,omitzero" doc:"CNY by default." example:"CNY"`
	Reference string `json:"reference,omitzero" maxLength:"200" doc:"Your own note, such as a payment's id." example:"pay-1001"`
}

// Transfer is a deposit or a withdrawal that was made.
type Transfer struct {
	EntryID   string           `json:"entry_id"`
	UserID    string           `json:"user_id" example:"alice"`
	Currency  string           `json:"currency" example:"CNY"`
	Type      ledger.EntryType `json:"type" enum:"deposit,withdrawal"`
	Amount    int64            `json:"amount" doc:"Negative for a withdrawal." example:"10000"`
	Reference string           `json:"reference"`
	Balance   money.Total      `json:"balance" doc:"Just after this transfer."`
	CreatedAt time.Time        `json:"created_at"`

	IdempotencyKey string `json:"idempotency_key" doc:"The request's, so that a log of answers can restore it." example:"order-1001"`
}

// Wallet is one user's money in one currency.
type Wallet struct {
	UserID   string      `json:"user_id" example:"alice"`
	Currency string      `json:"currency" example:"CNY"`
	Balance  money.Total `json:"balance"`
	Settling bool        `json:"settling" doc:"False while the stores are well. True says that recent wins may be missing."`
}

// Entry is one change of a wallet.
type Entry struct {
	Type      ledger.EntryType `json:"type" enum:"deposit,withdrawal,send,claim,refund"`
	Amount    int64            `json:"amount" doc:"Signed." example:"-8800"`
	PacketID  packet.ID        `json:"packet_id,omitzero" doc:"For a send, a claim or a refund."`
	Reference string           `json:"reference,omitzero"`
	CreatedAt time.Time        `json:"created_at"`
}

func (s *Server) walletRoutes() []route {
	return []route{
		endpoint(route{
			method: http.MethodPost, path: "/v1/wallets/{user_id}/deposits", status: http.StatusCreated,
			id: "deposit", summary: "Put money into a wallet", params: []*huma.Param{keyParam},
		}, s.transfer(ledger.Deposit)),
		endpoint(route{
			method: http.MethodPost, path: "/v1/wallets/{user_id}/withdrawals", status: http.StatusCreated,
			id: "withdraw", summary: "Take money out of a wallet", params: []*huma.Param{keyParam},
		}, s.transfer(ledger.Withdrawal)),
		endpoint(route{
			method: http.MethodGet, path: "/v1/wallets/{user_id}", access: keyOrToken,
			id: "getWallet", summary: "Read a balance", params: []*huma.Param{currencyParam},
		}, s.getWallet),
		endpoint(route{
			method: http.MethodGet, path: "/v1/wallets/{user_id}/entries", access: keyOrToken,
			id: "listEntries", summary: "List a wallet's changes, newest first", params: []*huma.Param{currencyParam, limitParam, cursorParam},
		}, s.listEntries),
	}
}

func (s *Server) pathWallet(c call, currency string) (ledger.Wallet, error) {
	user, err := c.pathUser()
	if err != nil {
		return ledger.Wallet{}, err
	}
	return s.Service.Wallet(user, currency)
}

func (s *Server) transfer(kind ledger.EntryType) func(context.Context, call, *TransferRequest) (Transfer, error) {
	return func(ctx context.Context, c call, in *TransferRequest) (Transfer, error) {
		wallet, err := s.pathWallet(c, in.Currency)
		if err != nil {
			return Transfer{}, err
		}
		entry, balance, err := s.Service.Transfer(ctx, c.idempotencyKey(),
			ledger.Entry{Wallet: wallet, Type: kind, Amount: in.Amount, Reference: in.Reference})
		return Transfer{
			EntryID: strconv.FormatInt(int64(entry.No), 36), UserID: entry.UserID, Currency: entry.Currency, Type: kind,
			Amount: entry.Amount, Reference: entry.Reference, Balance: balance, CreatedAt: shown(entry.No.Time()),
			IdempotencyKey: c.idempotencyKey(),
		}, err
	}
}

func (s *Server) getWallet(ctx context.Context, c call, _ *none) (Wallet, error) {
	wallet, err := s.pathWallet(c, c.Query("currency"))
	if err != nil {
		return Wallet{}, err
	}
	balance, err := s.Service.Reader.Balance(ctx, wallet)
	return Wallet{UserID: wallet.UserID, Currency: wallet.Currency, Balance: balance}, err
}

func (s *Server) listEntries(ctx context.Context, c call, _ *none) (page Page[Entry], err error) {
	wallet, err := s.pathWallet(c, c.Query("currency"))
	if err != nil {
		return page, err
	}
	before := wallets.Newest
	limit, err := c.paging(&before)
	if err != nil {
		return page, err
	}
	lines, err := s.Service.History(ctx, wallet, before, limit+1)
	return newPage(lines, limit, false, func(line ledger.Line) Entry {
		return Entry{Type: line.Type, Amount: line.Amount, PacketID: line.PacketID, Reference: line.Reference, CreatedAt: shown(line.Place.At())}
	}, func(line ledger.Line) any { return line.Place }), err
}
