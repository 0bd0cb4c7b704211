package witness

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	clients   = 10
	meanPause = 80 * time.Millisecond

	senders, players, rainPlayers = 4, 3000, 12
	senderFunds                   = 1 << 40
	// Large packets outlive many faults. Small ones sell out or expire in the middle of one.
	largePackets, recentPackets = 4, 8
)

// Config says where a crowd goes.
type Config struct {
	Nodes  []string // base URLs; each try goes to any of them
	APIKey string
	Seed   uint64
	// GrabsOnly keeps to sending and grabbing large packets, for a server that can do no more.
	GrabsOnly bool
}

// Crowd is the clients.
type Crowd struct {
	Config
	history
	transport http.Transport
	keys      atomic.Int64
	stopped   atomic.Bool
	abandoned atomic.Bool
	playing   sync.WaitGroup

	large, recent []*sent // under the history's lock
}

// Start funds the senders, sends the first packets and lets the clients play until Stop.
func Start(config Config) *Crowd {
	c := &Crowd{Config: config, transport: http.Transport{MaxIdleConnsPerHost: clients}, history: history{
		packets: map[string]*sent{}, transfers: map[string]transfer{}, refunds: map[string]int64{},
		wins: map[Claimant]Claim{}, toldWon: map[Claimant]bool{}, doubtfulGrabs: map[Claimant]bool{},
	}}
	for i := 0; i < senders && !c.GrabsOnly; i++ {
		c.transfer(transfer{fmt.Sprint("sender-", i), c.newKey(), senderFunds})
	}
	for range largePackets {
		c.newClient(clients).sendLarge()
	}
	for i := range clients {
		c.playing.Go(c.newClient(i).play)
	}
	return c
}

// Stop waits for each client to finish what it is doing.
func (c *Crowd) Stop() {
	c.stopped.Store(true)
	c.playing.Wait()
	c.transport.CloseIdleConnections()
}

// Abandon is Stop for a server that may never answer: the clients give up their requests.
func (c *Crowd) Abandon() {
	c.abandoned.Store(true)
	c.Stop()
}

// LargePackets names the packets that most grabs go to at present.
func (c *Crowd) LargePackets() (ids []string) {
	c.record(func() {
		for _, p := range c.large {
			ids = append(ids, p.id)
		}
	})
	return ids
}

func (c *Crowd) newKey() string { return fmt.Sprint("key-", c.keys.Add(1)) }

type client struct {
	*Crowd
	*rand.Rand
	last  []Claimant
	loner loner
}

func (c *Crowd) newClient(number int) *client {
	return &client{Crowd: c, Rand: rand.New(rand.NewPCG(c.Seed, uint64(number)))}
}

func (c *client) play() {
	mix := slices.Repeat([]func(){c.grabOne}, 90)
	mix = append(mix, slices.Repeat([]func(){c.grabAgain}, 25)...)
	if !c.GrabsOnly {
		mix = append(mix, slices.Repeat([]func(){c.grabBatch}, 25)...)
		mix = append(mix, slices.Repeat([]func(){c.winAndLook}, 40)...)
		mix = append(mix, slices.Repeat([]func(){c.sendSmall, c.deposit, c.withdraw, c.withdraw}, 6)...)
		mix = append(mix, c.sendLarge, c.sendRain, c.sendRain, c.cancelAny, c.cancelAny, c.pauseRain)
	}
	for !c.stopped.Load() {
		mix[c.IntN(len(mix))]()
		time.Sleep(time.Duration(c.Int64N(int64(2 * meanPause))))
	}
}

// anyPacket is nil only if no send has been accepted.
func (c *client) anyPacket() (p *sent) {
	c.record(func() {
		from := c.large
		if len(c.recent) > 0 && c.IntN(2) == 0 {
			from = c.recent
		}
		if len(from) > 0 {
			p = from[c.IntN(len(from))]
		}
	})
	return p
}

func (c *client) player(among int) string { return fmt.Sprint("player-", c.IntN(among)) }
