package load

import (
	"math"
	"time"

	"hongbao/client"
)

const (
	maxUsers       = 1_000_000
	maxRainSeconds = 3600
	// Drops fall so close together that a user's secret offset hardly matters:
	// whatever it is, a drop has fallen by the time that the next interval begins.
	dropInterval = 100 * time.Millisecond
)

// RainOptions are the flags of the rain workload.
type RainOptions struct {
	Users       int      `default:"100000" help:"People in the rain's crowd."`
	Taps        int      `default:"3" help:"Drops that each of them taps, spread over the rain. One in ten is tapped twice."`
	WinChance   float64  `default:"0.2" help:"Chance that a drop holds a share."`
	MaxWins     int      `default:"1" help:"Cap on each user's wins in the rain."`
	TokenSecret []string `secret:"" placeholder:"SECRET" help:"Catch with user tokens signed with this, each user forwarded from an address in 198.18.0.0/15. The server needs this machine in --trusted-proxies."`

	// Rush has the users take turns as fast as the server answers, on a rain with shares to spare. Taps is ignored.
	Rush bool `kong:"-"`
	// OpenLoopRate makes a rush send so many catches a second, whether or not they are answered.
	OpenLoopRate float64 `kong:"-"`
}

func (o Options) playsWholeRain() bool { return o.Workload == Rain && !o.Rush }

// timeLimit gives a crowd that has fallen behind the time to reach the last drops.
func (o Options) timeLimit() time.Duration {
	if o.playsWholeRain() {
		return time.Duration(o.rainSeconds())*time.Second + client.CatchWindow
	}
	return o.Duration
}

func (o Options) rainSeconds() int {
	seconds := int(math.Ceil(o.Duration.Seconds()))
	if o.Rush {
		return seconds + 1 // The rain opens a little before the clock starts.
	}
	return seconds
}

func (o Options) drops() int { return o.rainSeconds() * int(time.Second/dropInterval) }

// rainShares runs short for a crowd at first and is left over once many are capped, so that both are checked.
func (o Options) rainShares() int {
	taps := 0.9 * float64(o.Users) * float64(o.Taps)
	if o.Rush {
		taps = 250_000 * float64(o.rainSeconds())
	}
	return int(min(math.Ceil(taps*o.WinChance), maxShares))
}
