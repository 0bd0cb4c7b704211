package client

import (
	"context"
	"math/big"
	"net/url"
	"time"
)

// Transfer asks for a deposit or a withdrawal.
type Transfer struct {
	UserID    string `json:"-"`
	Amount    int64  `json:"amount"`
	Currency  string `json:"currency,omitempty"`
	Reference string `json:"reference,omitempty"`
	// IdempotencyKey is random if left empty. Set it to stay safe across your own restarts.
	IdempotencyKey string `json:"-"`
}

// Receipt answers a Transfer.
type Receipt struct {
	EntryID   string    `json:"entry_id"`
	UserID    string    `json:"user_id"`
	Currency  string    `json:"currency"`
	Type      string    `json:"type"`
	Amount    int64     `json:"amount"` // negative for a withdrawal
	Reference string    `json:"reference"`
	Balance   *big.Int  `json:"balance"`
	CreatedAt time.Time `json:"created_at"`

	IdempotencyKey string `json:"idempotency_key"` // the Transfer's, or the random one that it was given
}

// Wallet is a user's money in one currency.
type Wallet struct {
	UserID   string   `json:"user_id"`
	Currency string   `json:"currency"`
	Balance  *big.Int `json:"balance"`  // wins are always paid, so it can outgrow int64
	Settling bool     `json:"settling"` // recent wins may be missing
}

// Entry is one movement of a wallet.
type Entry struct {
	Type      string    `json:"type"`
	Amount    int64     `json:"amount"` // negative when money left
	PacketID  string    `json:"packet_id"`
	Reference string    `json:"reference"`
	CreatedAt time.Time `json:"created_at"`
}

// Deposit adds money to a wallet.
func (c *Client) Deposit(ctx context.Context, t Transfer) (Receipt, error) {
	return c.transfer(ctx, "/deposits", t)
}

// Withdraw takes money out of a wallet.
func (c *Client) Withdraw(ctx context.Context, t Transfer) (Receipt, error) {
	return c.transfer(ctx, "/withdrawals", t)
}

func (c *Client) transfer(ctx context.Context, route string, t Transfer) (Receipt, error) {
	return call[Receipt](ctx, c, post(walletPath(t.UserID)+route, t).once(t.IdempotencyKey))
}

// Wallet reads a balance. An empty currency means CNY.
func (c *Client) Wallet(ctx context.Context, userID, currency string) (Wallet, error) {
	return call[Wallet](ctx, c, get(walletPath(userID), query{"currency": currency}))
}

// Entries lists a wallet's movements, newest first. An empty currency means CNY.
func (c *Client) Entries(ctx context.Context, userID, currency string, page Page) (List[Entry], error) {
	return call[List[Entry]](ctx, c, get(walletPath(userID)+"/entries", page.of(query{"currency": currency})))
}

func walletPath(userID string) string {
	return "/v1/wallets/" + url.PathEscape(userID)
}
