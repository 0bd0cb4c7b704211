package load

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"hongbao/client"
)

// parallelCalls bounds the calls that are made outside the timed part.
const parallelCalls = 32

// packet is one that the trial sent.
type packet struct {
	number   uint32
	id       string
	grabPath string

	// Filled in after the timed part.
	wins []win         // what the connections were told, in slot order
	view client.Packet // what the ledger last said
}

// isPaidOut reports whether the ledger last said that all the money had been claimed or refunded.
func (p *packet) isPaidOut() bool {
	return p.view.State == client.StateFinished || p.view.RefundedAmount > 0
}

type packetList struct {
	mu  sync.Mutex
	all []*packet
}

func (l *packetList) add(id string) *packet {
	p := &packet{id: id, grabPath: "/v1/packets/" + id + "/grab"}
	l.mu.Lock()
	defer l.mu.Unlock()
	p.number = uint32(len(l.all))
	l.all = append(l.all, p)
	return p
}

// inParallel stops at the first error.
func inParallel[Item any](ctx context.Context, items []Item, do func(context.Context, Item) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelCalls)
	for _, item := range items {
		group.Go(func() error { return do(ctx, item) })
	}
	return group.Wait()
}
