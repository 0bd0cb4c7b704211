package load

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"sync"
	"time"

	"hongbao/client"
)

const (
	// warmUpUsers are the user numbers kept for grabs before the timed part.
	warmUpUsers = smallShares
	// answerGrace is how long after the end a request in flight may still be answered.
	answerGrace = 30 * time.Second
)

// drive is the timed part. Connections and the hot packet are ready before the clock starts.
func (t *trial) drive(ctx context.Context, onStage func(Stage)) (Report, error) {
	if err := t.warmUp(ctx); err != nil {
		return Report{}, err
	}
	workers, err := t.connect(ctx)
	defer func() {
		for _, w := range workers {
			w.conn.close()
		}
	}()
	if err != nil {
		return Report{}, err
	}

	onStage(Grabbing)
	t.started = time.Now()
	timed, cancel := context.WithTimeout(ctx, t.opts.Duration)
	defer cancel()
	context.AfterFunc(timed, func() { t.over.Store(true) })
	var running sync.WaitGroup
	for _, w := range workers {
		running.Go(func() {
			w.conn.setDeadline(t.started.Add(t.opts.Duration + answerGrace))
			workloads[t.opts.Workload](w, ctx)
		})
	}
	running.Wait()
	t.workers = workers

	report := summarise(workers, time.Since(t.started))
	report.Packets = len(t.packets.all)
	if report.Requests == 0 && report.FirstError != nil {
		return report, fmt.Errorf("no grab was answered: %w", report.FirstError)
	}
	return report, ctx.Err()
}

// warmUp sends the hot packet and has its pool loaded by a first grab, or empties it.
func (t *trial) warmUp(ctx context.Context) error {
	if t.opts.Workload == Small {
		return nil
	}
	if err := t.sendHot(ctx); err != nil {
		return err
	}
	p, grabs := t.hot.Load(), uint32(1)
	if t.opts.Workload == SoldOut {
		grabs = smallShares
	}
	for user := range grabs {
		r, err := t.api.Grab(ctx, client.GrabRequest{PacketID: p.id, UserID: string(t.appendID(nil, user))})
		if err != nil {
			return fmt.Errorf("warm up packet %s: %w", p.id, err)
		}
		if r.Holds() {
			slot, _ := slotOf([]byte(r.ClaimID))
			t.warmUpWins = append(t.warmUpWins, win{p.number, slot, user, uint32(r.Amount)})
		}
	}
	return nil
}

func (t *trial) sendHot(ctx context.Context) error {
	shares := t.opts.sharesPerPacket()
	sent, err := t.api.Send(ctx, client.SendRequest{
		SenderID: t.senders[0], Amount: int64(shares) * meanShare, Count: shares, Currency: t.opts.Currency,
	})
	if err != nil {
		return fmt.Errorf("send a packet of %d shares: %w", shares, err)
	}
	t.hot.Store(t.packets.add(sent.ID))
	return nil
}

func (t *trial) connect(ctx context.Context) ([]*worker, error) {
	u, err := url.Parse(t.opts.URL)
	if err != nil {
		return nil, err
	}
	unconnected := conn{
		address: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80")),
		headers: fixedHeaders(u.Host, t.opts.APIKey),
	}
	var workers []*worker
	for number := range t.opts.Connections {
		w := &worker{trial: t, conn: unconnected, number: number}
		if err := w.conn.dial(ctx); err != nil {
			return workers, fmt.Errorf("open connection %d: %w", number+1, err)
		}
		workers = append(workers, w)
	}
	return workers, nil
}
