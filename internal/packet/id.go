package packet

import (
	"crypto/rand"
	"encoding/base32"
	"encoding/binary"
	"math"
	mathrand "math/rand/v2"
	"strconv"
	"sync/atomic"
	"time"
)

// No numbers a packet or a wallet entry in the stores. Numbers sort by time, so that indexes grow
// at one end and a day is a range. Should two nodes draw the same one, the database refuses the second.
type No int64

// MaxNo is above every number that is drawn.
const MaxNo No = math.MaxInt64

const noCounterBits = 10

var noCounter atomic.Uint32

func init() { noCounter.Store(mathrand.Uint32()) }

// NewNo draws a number for the given moment.
func NewNo(now time.Time) No {
	return FirstNo(now) | No(noCounter.Add(1)%(1<<noCounterBits))
}

// FirstNo is the lowest number of the given moment.
func FirstNo(t time.Time) No { return No(t.UnixMicro() << noCounterBits) }

// Time is the moment at which the number was drawn.
func (n No) Time() time.Time { return time.UnixMicro(n.UnixMicro()) }

// UnixMicro is Time in Unix microseconds.
func (n No) UnixMicro() int64 { return int64(n >> noCounterBits) }

// ID is a packet's public name: its number, then 96 random bits that make it unguessable.
type ID string

const idBytes, idLength = 20, 32

var idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// NewID names the packet with the given number.
func NewID(no No) ID {
	var raw [idBytes]byte
	binary.BigEndian.PutUint64(raw[:], uint64(no))
	_, _ = rand.Read(raw[8:]) // never fails
	return ID(idEncoding.EncodeToString(raw[:]))
}

// No returns the number inside the id, or false if the id is malformed.
func (id ID) No() (No, bool) {
	var raw [idBytes]byte
	if len(id) != idLength {
		return 0, false
	}
	if n, err := idEncoding.Decode(raw[:], []byte(id)); err != nil || n != idBytes {
		return 0, false
	}
	return No(binary.BigEndian.Uint64(raw[:])), true
}

// AppendClaimID appends the stable name of the claim on a slot.
func (id ID) AppendClaimID(dst []byte, slot int) []byte {
	return strconv.AppendInt(append(append(dst, id...), '-'), int64(slot), 10)
}

// ClaimID is the stable name of the claim on a slot.
func (id ID) ClaimID(slot int) string { return string(id.AppendClaimID(nil, slot)) }
