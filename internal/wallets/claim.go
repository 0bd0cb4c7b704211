package wallets

import (
	"cmp"
	"encoding/binary"
	"math"
	"time"

	"hongbao/internal/packet"
)

// Claim is a win as its user's wallet keeps it.
type Claim struct {
	packet.Win
	No       packet.No
	Currency string
	ToWallet bool // false with external funding, which moves no balance
}

// ClaimOf is one of a packet's winnings.
func ClaimOf(w *packet.Winnings, win packet.Win) Claim {
	return Claim{win, w.No, w.Currency, w.ToWallet}
}

// Wallet is where the claim is kept.
func (c Claim) Wallet() Wallet { return Wallet{c.User, c.Currency} }

// Credit is what the claim adds to its wallet's balance.
func (c Claim) Credit() int64 {
	if c.ToWallet {
		return c.Amount
	}
	return 0
}

// Place is where the claim stands in a history.
func (c Claim) Place() Place { return Place{c.AtUs, c.No, int64(c.Slot)} }

// Place orders a history, and is where the next page starts. For a claim, No is its packet's.
type Place struct {
	AtUs int64
	No   packet.No
	Slot int64 // -1 unless it is a claim
}

// Newest is the place before the first page.
var Newest = Place{AtUs: math.MaxInt64 >> 11}

// At is when it happened.
func (p Place) At() time.Time { return time.UnixMicro(p.AtUs) }

// Compare orders places from the oldest.
func (p Place) Compare(other Place) int {
	return cmp.Or(cmp.Compare(p.AtUs, other.AtUs), cmp.Compare(p.No, other.No), cmp.Compare(p.Slot, other.Slot))
}

// pack appends the packet's number in 8 bytes, then as varints the time after its sending, the slot, the ticket,
// and the amount, which is negative unless it goes to the wallet.
func (c *Claim) pack(packed []byte) []byte {
	amount := c.Amount
	if !c.ToWallet {
		amount = -amount
	}
	packed = binary.BigEndian.AppendUint64(packed, uint64(c.No))
	for _, n := range [...]int64{c.AtUs - c.No.UnixMicro(), int64(c.Slot), int64(c.Ticket), amount} {
		packed = binary.AppendVarint(packed, n)
	}
	return packed
}

// unpackClaim reads the first of a wallet's packed claims.
func unpackClaim(wallet Wallet, packed []byte) (c Claim, rest []byte, err error) {
	if len(packed) < 8 {
		return c, nil, packet.ErrDamaged
	}
	c.User, c.Currency, c.No = wallet.UserID, wallet.Currency, packet.No(binary.BigEndian.Uint64(packed))
	rest = packed[8:]
	var numbers [4]int64
	for i := range numbers {
		n, size := binary.Varint(rest)
		if size <= 0 {
			return c, nil, packet.ErrDamaged
		}
		numbers[i], rest = n, rest[size:]
	}
	c.AtUs, c.Slot, c.Ticket = c.No.UnixMicro()+numbers[0], int(numbers[1]), int(numbers[2])
	c.Amount, c.ToWallet = max(numbers[3], -numbers[3]), numbers[3] > 0
	return c, rest, nil
}

// UnpackClaims reads the column recent of a wallet's row.
func UnpackClaims(wallet Wallet, packed []byte) (claims []Claim, err error) {
	for len(packed) > 0 {
		var claim Claim
		if claim, packed, err = unpackClaim(wallet, packed); err != nil {
			return nil, err
		}
		claims = append(claims, claim)
	}
	return claims, nil
}
