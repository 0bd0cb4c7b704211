// Package packet holds what a red packet is and the rules that decide a grab. It touches no store.
package packet

import (
	"slices"
	"time"

	"hongbao/internal/split"
)

// Funding says where a packet's money comes from and goes to.
type Funding string

// The kinds of funding.
const (
	FromWallet Funding = "wallet"
	External   Funding = "external"
)

// Packet is what was sent. It never changes; Progress does.
type Packet struct {
	No         No
	ID         ID
	SenderID   string
	Currency   string
	Funding    Funding
	Amount     int64
	Count      int
	Split      split.Method
	MinAmount  int64
	MaxAmount  int64 // 0: none
	Message    string
	OpensAt    time.Time
	ExpiresAt  time.Time
	Recipients []string // sorted; empty: anyone
	ServerOnly bool
	Campaign   string
	Metadata   string // JSON
	Secret     []byte // keys the passphrase and a rain's luck
	Passphrase []byte // digest; empty: none
	Rain       Rain
}

// Kind tells packets from rains.
type Kind string

// The kinds.
const (
	PlainKind Kind = "packet"
	RainKind  Kind = "rain"
)

// Kind says whether this is a packet or a rain.
func (p *Packet) Kind() Kind {
	if p.Rain.Drops > 0 {
		return RainKind
	}
	return PlainKind
}

// CreatedAt is when the packet was sent.
func (p *Packet) CreatedAt() time.Time { return p.No.Time() }

// Cap is how many shares one user may hold.
func (p *Packet) Cap() int { return max(1, p.Rain.MaxWins) }

// Admits reports whether the user is in the packet's audience, and may come by this way.
func (p *Packet) Admits(user string, byToken bool) bool {
	_, listed := slices.BinarySearch(p.Recipients, user)
	return (listed || len(p.Recipients) == 0) && (!byToken || !p.ServerOnly)
}

// Claimant is who asks for a share. The ticket is 0 for a packet, and the drop for a rain.
type Claimant struct {
	User   string
	Ticket int
}

// Win is a share given to a claimant. Once settled it is called a claim.
type Win struct {
	Claimant
	Slot   int
	Amount int64
	AtUs   int64 // Unix microseconds
}

// At is when the share was won.
func (w Win) At() time.Time { return time.UnixMicro(w.AtUs) }
