// Package pool is the contract of the store that decides who gets which slot. A pool holds no
// money and may be lost at any moment: nothing it says counts until the journal has agreed.
package pool

import (
	"context"
	"errors"
	"time"

	"hongbao/internal/packet"
)

// ErrStale means that a pool is missing, half loaded, or older than it should be.
var ErrStale = errors.New("the pool is stale")

// MaxClaimants bounds one take: Lua unpacks fewer than 8,000 values, and a win needs two.
const MaxClaimants = 3500

// Epoch is a random token that names one loading of a pool. It is positive.
type Epoch int64

// Store keeps pools. Each call works on many pools, and each pool succeeds or fails alone.
type Store interface {
	// Take gives each claimant their earlier slot, or the lowest free one, or none, atomically per pool.
	Take(ctx context.Context, takes []Take) []Taken
	// Load replaces pools. After an error, load again under a new epoch, never under the same.
	Load(ctx context.Context, loads []Load) []error
	// Remove frees pools.
	Remove(ctx context.Context, ids []packet.ID) error
}

// Position is how far a pool has come.
type Position struct {
	Epoch  Epoch
	Cursor int // slots handed out, those loaded included
}

// Take asks one pool for slots.
type Take struct {
	ID        packet.ID
	Claimants []packet.Claimant // without duplicates, and at most MaxClaimants
	Cap       int               // slots that one user may hold
	Released  int               // slots that may be out in all
	Seen      Position          // the furthest that this node has seen; a pool behind it is stale
}

// Taken is one pool's answer.
type Taken struct {
	Err      error
	Position Position // after the take
	Grants   []Grant  // one for each claimant
}

// Grant is what one claimant got.
type Grant struct {
	Kind Kind
	Slot int
}

// Kind tells grants apart. The values are shared with take.lua.
type Kind uint8

// The kinds of grant.
const (
	Fresh   Kind = iota // a slot that was free
	Earlier             // the slot that this claimant already had
	Empty               // no released slot is free
	Capped              // the user holds as many as allowed
)

// HasSlot reports whether the claimant holds the grant's slot.
func (g Grant) HasSlot() bool { return g.Kind == Fresh || g.Kind == Earlier }

// Load is the content of one pool.
type Load struct {
	ID      packet.ID
	Epoch   Epoch
	Holders []packet.Win  // in slot order, one for each slot
	Life    time.Duration // after this the store frees the pool unasked
}

// Gaps lists the free slots below the highest held one, in order. They are handed out first.
// After them, the next free slot equals the cursor.
func (l Load) Gaps() []int {
	var gaps []int
	next := 0
	for _, holder := range l.Holders {
		for ; next < holder.Slot; next++ {
			gaps = append(gaps, next)
		}
		next++
	}
	return gaps
}
