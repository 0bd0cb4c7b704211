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

// answerGrace is how long after the end a request in flight may still be answered.
const answerGrace = 30 * time.Second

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
	if err == nil && t.opts.Workload == Rain {
		err = t.startRain(ctx) // Last, since its clock runs from here.
	}
	if err != nil {
		return Report{}, err
	}

	onStage(Grabbing)
	t.started = time.Now()
	timed, cancel := context.WithTimeout(ctx, t.opts.timeLimit())
	defer cancel()
	context.AfterFunc(timed, func() { t.over.Store(true) })
	var running sync.WaitGroup
	for _, w := range workers {
		running.Go(func() {
			w.conn.setDeadline(t.started.Add(t.opts.timeLimit() + answerGrace))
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
	switch t.opts.Workload {
	case Small, Chat:
		return nil
	case Rain:
		return t.signUsersIn()
	}
	if err := t.sendHot(ctx); err != nil {
		return err
	}
	t.warmUpUsers = 1
	if t.opts.Workload == SoldOut {
		t.warmUpUsers = uint32(t.opts.sharesPerPacket())
	}
	p, users := t.hot.Load(), make([]uint32, t.warmUpUsers)
	for i := range users {
		users[i] = uint32(i)
	}
	var recording sync.Mutex
	err := inParallel(ctx, users, func(ctx context.Context, user uint32) error {
		r, err := t.api.Grab(ctx, client.GrabRequest{PacketID: p.id, UserID: string(t.appendID(nil, user))})
		if r.Holds() {
			slot, _ := slotOf([]byte(r.ClaimID))
			recording.Lock()
			defer recording.Unlock()
			t.warmUpWins = append(t.warmUpWins, win{p.number, slot, user, uint32(r.Amount)})
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("warm up packet %s: %w", p.id, err)
	}
	if t.opts.NoLedger {
		return nil
	}
	return t.readSettled(ctx, p)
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
	var unconnected []conn
	for _, node := range t.opts.nodes() {
		u, err := url.Parse(node)
		if err != nil {
			return nil, err
		}
		unconnected = append(unconnected, conn{
			address: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80")),
			headers: fixedHeaders(u.Host, t.opts.APIKey),
		})
	}
	var workers []*worker
	for number := range t.opts.Connections {
		w := &worker{trial: t, conn: unconnected[number%len(unconnected)], number: number}
		if err := w.conn.dial(ctx); err != nil {
			return workers, fmt.Errorf("open connection %d: %w", number+1, err)
		}
		workers = append(workers, w)
	}
	return workers, nil
}
