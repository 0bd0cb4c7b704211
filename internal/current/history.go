package current

import (
	"context"
	"fmt"
	"slices"
	"time"

	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
	"hongbao/internal/wallets"
)

// UserClaim is a claim with its packet, which lacks its recipients.
type UserClaim struct {
	wallets.Claim
	Packet *packet.Packet
}

// selection picks a page of one user's claims. An empty currency is any.
type selection struct {
	wallets.Wallet
	onlyToWallet bool
	before       wallets.Place
	limit        int
}

func (s selection) has(currency string) bool { return s.Currency == "" || s.Currency == currency }

// UserClaims lists up to limit claims of a user that are older than a place, newest first. The currency may be empty.
func (r *Reader) UserClaims(ctx context.Context, wallet wallets.Wallet, before wallets.Place, limit int) ([]UserClaim, error) {
	return r.page(ctx, selection{Wallet: wallet, before: before, limit: limit})
}

// History lists up to limit changes of a wallet that are older than a place, newest first.
func (r *Reader) History(ctx context.Context, wallet wallets.Wallet, before wallets.Place, limit int) ([]ledger.Line, error) {
	lines, err := r.ledger.Lines(ctx, wallet, before, limit)
	if err != nil {
		return nil, err
	}
	claims, err := r.page(ctx, selection{wallet, true, before, limit})
	for _, c := range claims {
		lines = append(lines, ledger.Line{Type: ledger.Claim, Amount: c.Amount, PacketID: c.Packet.ID, Place: c.Place()})
	}
	slices.SortFunc(lines, func(a, b ledger.Line) int { return b.Place.Compare(a.Place) })
	return lines[:min(len(lines), limit)], err
}

func (r *Reader) page(ctx context.Context, s selection) ([]UserClaim, error) {
	a, err := r.openAccount(ctx, s.UserID)
	if err != nil {
		return nil, err
	}
	var claims []wallets.Claim
	err = r.db.Snapshot(ctx, func(snapshot sqldb.Session) (err error) {
		claims, err = s.read(snapshot, a)
		return err
	})
	if err != nil {
		return nil, err
	}
	packets, err := r.ledger.PacketsOf(ctx, claims)
	if err != nil {
		return nil, err
	}
	page := make([]UserClaim, 0, len(claims))
	for _, claim := range claims {
		if p := packets[claim.No].Packet; p != nil { // or the ledger has gone back, and the journal has not
			page = append(page, UserClaim{claim, p})
		}
	}
	return page, nil
}

func (s selection) read(snapshot sqldb.Session, a *account) ([]wallets.Claim, error) {
	if err := a.read(snapshot); err != nil {
		return nil, err
	}
	claims := slices.DeleteFunc(a.recent(), func(c wallets.Claim) bool {
		return !s.has(c.Currency) || s.onlyToWallet && !c.ToWallet || c.Place().Compare(s.before) >= 0
	})
	for _, row := range a.rows {
		if row.HasOlder && s.has(row.Currency) {
			older, err := wallets.OlderPage(snapshot, row.Wallet, s.before, s.onlyToWallet, s.limit)
			if err != nil {
				return nil, fmt.Errorf("read older claims: %w", err)
			}
			claims = append(claims, older...)
		}
	}
	slices.SortFunc(claims, func(a, b wallets.Claim) int { return b.Place().Compare(a.Place()) })
	return claims[:min(len(claims), s.limit)], nil
}

// Received adds up what a user won between two times. Who was luckiest is as far as settlement has come.
func (r *Reader) Received(ctx context.Context, wallet wallets.Wallet, from, to time.Time) (received ledger.Received, err error) {
	a, err := r.openAccount(ctx, wallet.UserID)
	if err != nil {
		return received, err
	}
	err = r.db.Snapshot(ctx, func(snapshot sqldb.Session) (err error) {
		if err = a.read(snapshot); err == nil && a.row(wallet.Currency).HasOlder {
			received, err = ledger.OlderReceived(snapshot, wallet, from, to)
		}
		return err
	})
	if err != nil {
		return received, err
	}
	claims := slices.DeleteFunc(a.recent(), func(c wallets.Claim) bool {
		return c.Currency != wallet.Currency || c.At().Before(from) || !c.At().Before(to)
	})
	packets, err := r.ledger.PacketsOf(ctx, claims)
	for _, claim := range claims {
		received.Count++
		received.Amount = received.Amount.Add(claim.Amount)
		if status := packets[claim.No]; status.HasLuckiest() && status.Luckiest.Slot == claim.Slot {
			received.LuckiestCount++
		}
	}
	return received, err
}
