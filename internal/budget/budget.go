// Package budget shares out the memory that the process may use. Its one source is Go's memory limit.
package budget

import "runtime/debug"

// Part is a holder of memory. Its value divides the limit.
type Part int64

// The parts are bounds that are seldom all reached together. docs/limits.md has their sizes.
const (
	Connections  Part = 3
	KeptBuffer   Part = 1 << 16 // each of the two that a connection keeps between requests
	Work         Part = 3       // splitting packets and reading lists
	Backlog      Part = 6       // wins that their wallets still lack
	ServerBodies Part = 8       // requests and answers of the API key and the console
	UserBodies   Part = 32
	PacketCache  Part = 16
	TokenCache   Part = 16
	ShareCache   Part = 32
)

// Bytes is the part's size.
func (p Part) Bytes() int { return int(debug.SetMemoryLimit(-1) / int64(p)) }

// AtMost is the size of a part that has no use for more than so many bytes.
func (p Part) AtMost(bytes int) uint64 { return uint64(min(p.Bytes(), bytes)) }
