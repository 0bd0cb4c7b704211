package packet

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"time"

	"hongbao/internal/problem"
)

const (
	// CatchWindow is how long a drop can be caught, and so how long a rain outlasts its duration.
	CatchWindow = 5 * time.Second
	// MaxDrops bounds the drops that each user sees.
	MaxDrops = 100_000
)

// Rain is what makes a packet a rain. It is zero for a plain packet.
type Rain struct {
	Seconds   int     `json:"duration"`
	Drops     int     `json:"drops"`
	WinChance float64 `json:"win_chance"`
	MaxWins   int     `json:"max_wins_per_user"`
}

// Duration is how long it rains.
func (r Rain) Duration() time.Duration { return time.Duration(r.Seconds) * time.Second }

func (r Rain) validate() error {
	var chance error
	if r.WinChance <= 0 || r.WinChance > 1 {
		chance = problem.Invalid("win_chance", "must be a number above 0 and up to 1, such as 0.1 for 10%%")
	}
	return cmp.Or(problem.CheckRange("duration", r.Seconds, 1, MaxLifeSeconds), problem.CheckRange("drops", r.Drops, 1, MaxDrops),
		chance, problem.CheckRange("max_wins_per_user", r.MaxWins, 1, MaxCount))
}

// DropAt is when one of a user's drops falls. Each user has an offset of their own, which spreads the crowd out.
func (p *Packet) DropAt(who Claimant) time.Time {
	durationMs, drops := p.Rain.Duration().Milliseconds(), int64(p.Rain.Drops)
	offsetMs := int64(p.draw('o', Claimant{User: who.User}) % uint64(max(durationMs/drops, 1)))
	return p.OpensAt.Add(time.Duration(offsetMs+durationMs*int64(who.Ticket)/drops) * time.Millisecond)
}

// lucky reports whether a drop holds a share. Trying again never rolls again. Without the secret, any drop may have held one.
func (p *Packet) lucky(who Claimant) bool {
	const fractionBits = 53
	return p.Recovered() || float64(p.draw('l', who)>>(64-fractionBits))/(1<<fractionBits) < p.Rain.WinChance
}

// draw is a number that is fixed for a packet, a purpose and a claimant, and unknowable without the secret.
func (p *Packet) draw(purpose byte, who Claimant) uint64 {
	var buffer [secretBytes + 5 + MaxUserIDBytes]byte
	message := binary.BigEndian.AppendUint32(append(append(buffer[:0], p.Secret...), purpose), uint32(who.Ticket))
	sum := sha256.Sum256(append(message, who.User...))
	return binary.BigEndian.Uint64(sum[:])
}

// Released is how many shares may be out by now. A rain releases them evenly, so its first second cannot take the budget.
func (p *Packet) Released(now time.Time) int {
	if p.Kind() != RainKind {
		return p.Count
	}
	durationMs := p.Rain.Duration().Milliseconds()
	elapsedMs := min(max(now.Sub(p.OpensAt).Milliseconds(), 0), durationMs)
	return int((int64(p.Count)*elapsedMs + durationMs - 1) / durationMs)
}
