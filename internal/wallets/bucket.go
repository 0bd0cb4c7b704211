package wallets

import (
	"encoding/binary"
	"iter"
	"slices"
	"time"

	"hongbao/internal/money"
)

// bucket is the credits of some users that their rows may still lack. A copy of it stays as it is.
type bucket struct {
	// packed has each credit as its user, then the rest, each after a byte of its length. The rest is the seq,
	// the currency after its length, and the claim. Millions of them give the garbage collector nothing to scan.
	packed  []byte
	count   int
	written int64     // the rows are known to have every credit up to this seq
	since   time.Time // when the oldest credit was seen
}

func (b *bucket) add(seq int64, c *Claim, now time.Time) {
	if b.count == 0 {
		b.since = now
	}
	packed := append(append(b.packed, byte(len(c.User))), c.User...)
	length := len(packed)
	packed = binary.AppendUvarint(append(packed, 0), uint64(seq))
	packed = c.pack(append(append(packed, byte(len(c.Currency))), c.Currency...))
	packed[length] = byte(len(packed) - length - 1)
	b.packed = packed
	b.count++
}

// credit is one packed credit of a bucket.
type credit []byte

func (b bucket) credits() iter.Seq[credit] {
	return func(yield func(credit) bool) {
		for rest := b.packed; len(rest) > 0; {
			length := 1 + int(rest[0])
			end := length + 1 + int(rest[length])
			if !yield(rest[:end:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

func (c credit) user() []byte { return c[1 : 1+int(c[0])] }

func (c credit) rest() (seq int64, currency, claim []byte) {
	rest := c[2+int(c[0]):]
	number, size := binary.Uvarint(rest)
	end := size + 1 + int(rest[size])
	return int64(number), rest[size+1 : end], rest[end:]
}

// firstSeq needs a bucket that is not empty.
func (b bucket) firstSeq() int64 {
	seq, _, _ := credit(b.packed).rest()
	return seq
}

// trim drops the credits that have been written.
func (b *bucket) trim(written int64, now time.Time) {
	if written <= b.written {
		return
	}
	size := 0
	for c := range b.credits() {
		if seq, _, _ := c.rest(); seq > written {
			break
		}
		size += len(c)
		b.count--
	}
	b.written = written
	if size > 0 {
		b.packed, b.since = slices.Clone(b.packed[size:]), now
	}
	if b.count == 0 {
		b.packed = nil
	}
}

// Credit is a claim with the seq of its row in the log.
type Credit struct {
	Claim
	Seq int64
}

func (b bucket) of(user string) (credits []Credit) {
	for c := range b.credits() {
		if string(c.user()) == user {
			seq, currency, packed := c.rest()
			claim, _, _ := unpackClaim(Wallet{user, string(currency)}, packed) // this process packed it
			credits = append(credits, Credit{claim, seq})
		}
	}
	return credits
}

// appendChanges adds a change for each credit.
func (b bucket) appendChanges(changes []Change, number int) []Change {
	text, at := string(b.packed), 0 // the users share this one copy
	var wallet Wallet
	for c := range b.credits() {
		_, currency, packed := c.rest()
		wallet.UserID = text[at+1 : at+1+len(c.user())]
		if string(currency) != wallet.Currency {
			wallet.Currency = string(currency)
		}
		claim, _, _ := unpackClaim(wallet, packed) // this process packed it
		changes = append(changes, Change{Wallet: wallet, Amount: money.Of(claim.Credit()), bucket: number, claims: packed, count: 1})
		at += len(c)
	}
	return changes
}
