package ledger

import (
	"hash/maphash"
	"maps"
	"slices"

	"hongbao/internal/money"
	"hongbao/internal/wallets"
)

// namedBuckets bounds the buckets whose wallets an audit holds in memory.
const namedBuckets = 32

// walletCheck holds each wallet against what the packets and the entries say of it. They come in different orders,
// and there may be many millions. So a first reading only adds up fingerprints for each bucket, which must cancel out.
// If some do not, a second reading adds up the wallets of those buckets exactly.
type walletCheck struct {
	seed     maphash.Seed
	prints   [wallets.Buckets]uint64
	suspects map[int]bool // nil in the first reading
	unnamed  int
	sides    map[Wallet]*walletSides
	// overdrawn has the wallets whose rows are below 0. Their credits must cover that.
	overdrawn map[Wallet]money.Total
}

type walletSides struct {
	balance, entries money.Total
	claimsPrint      uint64
}

func newWalletCheck() *walletCheck {
	return &walletCheck{seed: maphash.MakeSeed(), sides: map[Wallet]*walletSides{}, overdrawn: map[Wallet]money.Total{}}
}

// note adds to a bucket's fingerprint or, in the second reading, to a suspect wallet's sides.
func (c *walletCheck) note(wallet Wallet, fingerprint uint64, add func(*walletSides)) {
	bucket := wallets.BucketOf(wallet.UserID)
	c.prints[bucket] += fingerprint
	if c.suspects[bucket] {
		if c.sides[wallet] == nil {
			c.sides[wallet] = &walletSides{}
		}
		add(c.sides[wallet])
	}
}

func (c *walletCheck) amountPrint(wallet Wallet, amount money.Total) uint64 {
	return (maphash.Comparable(c.seed, wallet) | 1) * uint64(amount.Carry<<money.CarryBits+amount.Low)
}

// entry notes an amount that a wallet should have.
func (c *walletCheck) entry(wallet Wallet, amount int64) {
	c.note(wallet, c.amountPrint(wallet, money.Of(amount)), func(s *walletSides) { s.entries = s.entries.Add(amount) })
}

// held notes an amount that a wallet has: its row's first, then its credits.
func (c *walletCheck) held(wallet Wallet, amount money.Total) {
	c.note(wallet, -c.amountPrint(wallet, amount), func(s *walletSides) { s.balance = s.balance.Plus(amount) })
	if owed, isOverdrawn := c.overdrawn[wallet]; isOverdrawn || amount.Negative() {
		c.overdrawn[wallet] = owed.Plus(amount)
	}
}

// won notes a claim that a packet has.
func (c *walletCheck) won(claim wallets.Claim) {
	fingerprint := maphash.Comparable(c.seed, claim)
	c.note(claim.Wallet(), fingerprint, func(s *walletSides) { s.claimsPrint += fingerprint })
	c.entry(claim.Wallet(), claim.Credit())
}

// kept notes a claim that a wallet has.
func (c *walletCheck) kept(claim wallets.Claim) {
	fingerprint := maphash.Comparable(c.seed, claim)
	c.note(claim.Wallet(), -fingerprint, func(s *walletSides) { s.claimsPrint -= fingerprint })
}

// narrow ends the first reading, and reports whether a second is needed.
func (c *walletCheck) narrow() bool {
	c.suspects = map[int]bool{}
	for bucket, fingerprint := range c.prints {
		if fingerprint != 0 && len(c.suspects) < namedBuckets {
			c.suspects[bucket] = true
		} else if fingerprint != 0 {
			c.unnamed++
		}
	}
	if len(c.suspects) > 0 {
		clear(c.overdrawn)
	}
	return len(c.suspects) > 0
}

func (c *walletCheck) name(r *Report) {
	for _, wallet := range slices.SortedFunc(maps.Keys(c.sides), Wallet.Compare) {
		if s := c.sides[wallet]; s.balance != s.entries {
			r.find("wallet %q (%s): the balance is %s, but its entries add up to %s", wallet.UserID, wallet.Currency, s.balance, s.entries)
		} else if s.claimsPrint != 0 {
			r.find("wallet %q (%s): its claims differ from those that the packets have of it", wallet.UserID, wallet.Currency)
		}
	}
	if c.unnamed > 0 {
		r.find("wallets in %d more buckets are off", c.unnamed)
	}
	for _, wallet := range slices.SortedFunc(maps.Keys(c.overdrawn), Wallet.Compare) {
		if balance := c.overdrawn[wallet]; balance.Negative() {
			r.find("wallet %q (%s): the balance is %s, which is below 0", wallet.UserID, wallet.Currency, balance)
		}
	}
}
