package rig

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"hongbao/internal/grab"
	"hongbao/internal/limit"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/pool"
	"hongbao/internal/service"
	"hongbao/internal/settings"
	"hongbao/internal/settle"
	"hongbao/internal/testenv"
)

// Node is one server without its HTTP. It neither settles nor sweeps until it is told to.
type Node struct {
	*service.Service
	site  *Site
	loops sync.WaitGroup
}

// Options change a node. Fields left zero keep their defaults.
type Options struct {
	Pools      pool.Store
	MaxBacklog int
	Zone       *time.Location
	Now        func() time.Time
}

// Node starts a node on the site's stores.
func (s *Site) Node() *Node { return s.NodeWith(Options{}) }

// NodeWith starts a node with options.
func (s *Site) NodeWith(options Options) *Node {
	if options.Pools == nil {
		options.Pools = s.Pools
	}
	if options.MaxBacklog == 0 {
		options.MaxBacklog = 1_000_000
	}
	if options.Now == nil {
		options.Now = s.Now
	}
	log := slog.New(slog.NewTextHandler(s.t.Output(), nil))
	reader := s.Reader()
	var engine *grab.Engine
	settler := settle.New(s.Journal, s.Ledger, reader, settle.Config{
		Log: log, MaxBacklog: options.MaxBacklog, Ended: func(status packet.Status) { engine.Retire(status) },
	})
	engine = grab.New(grab.Config{
		Pools: options.Pools, Journal: s.Journal, Ledger: s.Ledger, Reader: reader, Limiter: limit.New(),
		Log: log, Now: options.Now, Overfull: settler.Overfull,
	})
	currencies := money.Currencies{money.DefaultCurrency: 2}
	live, err := settings.Load(s.t.Context(), s.Ledger.Admin, settings.Defaults(0, 0), currencies)
	if err != nil {
		s.t.Fatal(err)
	}
	n := &Node{site: s, Service: service.New(service.Config{
		Ledger: s.Ledger, Journal: s.Journal, Reader: reader, Settler: settler, Engine: engine, Settings: live, Currencies: currencies,
		Zone: cmp.Or(options.Zone, time.UTC), Now: options.Now,
	})}
	s.t.Cleanup(func() {
		n.Close()
		n.loops.Wait()
		engine.Close()
	})
	return n
}

// Settling starts the node's settlement, which leaves the wallets' rows alone.
func (n *Node) Settling() *Node { return n.run(n.Settler.Run) }

// Writing starts the node's writing of wallets. It learns of credits as the node settles.
func (n *Node) Writing() *Node { return n.run(n.Settler.WriteWallets) }

// Sweeping starts the node's sweeper.
func (n *Node) Sweeping() *Node { return n.run(n.Settler.Sweep) }

func (n *Node) run(loop func(context.Context)) *Node {
	n.loops.Go(func() { loop(n.site.t.Context()) })
	return n
}

// Try grabs once.
func (n *Node) Try(p *packet.Packet, user string) grab.Grab {
	grabs := []grab.Grab{{PacketID: p.ID, Claimant: packet.Claimant{User: user}}}
	if err := n.Engine.Grab(n.site.t.Context(), grabs); err != nil {
		n.site.t.Error(err)
	}
	return grabs[0]
}

// Grab repeats a grab while its outcome is unknown, as a client does. Any goroutine may call it.
func (n *Node) Grab(p *packet.Packet, user string) grab.Grab {
	for deadline := time.Now().Add(testenv.Patience); ; time.Sleep(10 * time.Millisecond) {
		if g := n.Try(p, user); g.Outcome != packet.Unavailable || n.site.t.Context().Err() != nil || time.Now().After(deadline) {
			return g
		}
	}
}
