package upgrade

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

const funds = 1_000_000_000

// load keeps a node of the release before busy, and notes what it answers.
type load struct {
	api      *client.Client
	hot      string
	turns    atomic.Int64
	failures atomic.Int64

	mu        sync.Mutex
	wins      []client.Result
	entryIDs  map[string]string // of withdrawals, by key
	cancelled []client.Packet
}

func (l *load) turn(ctx context.Context) {
	user := fmt.Sprint("user-", l.turns.Add(1))
	l.grab(ctx, l.hot, user)
	receipt, err := l.api.Withdraw(ctx, client.Transfer{UserID: "ann", Amount: 1, IdempotencyKey: user})
	l.note(err, func() { l.entryIDs[user] = receipt.EntryID })
	sent, err := l.api.Send(ctx, client.SendRequest{SenderID: "ann", Amount: 100, Count: 2})
	if err == nil {
		l.grab(ctx, sent.ID, user)
		sent, err = l.api.Cancel(ctx, sent.ID)
	}
	l.note(err, func() { l.cancelled = append(l.cancelled, sent) })
}

func (l *load) grab(ctx context.Context, id, user string) {
	result, err := l.api.Grab(ctx, client.GrabRequest{PacketID: id, UserID: user})
	l.note(err, func() {
		if result.Outcome == client.Won {
			l.wins = append(l.wins, result)
		}
	})
}

func (l *load) note(err error, answered func()) {
	if err != nil {
		l.failures.Add(1)
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	answered()
}

func TestFormerNodeThatStillRunsLosesAndRepeatsNothing(t *testing.T) {
	harness.Each(t, harness.RedisStacks, func(t *testing.T, storage *harness.Storage) {
		harness.Binary(t) // built now, or the load would last for the build
		b := &books{Storage: storage, t: t}
		_, url := serveFormer(t, storage)
		b.use(url)
		_, err := b.api.Deposit(t.Context(), client.Transfer{UserID: "ann", Amount: funds})
		testenv.Require(t, err)
		l := &load{api: client.New(url, harness.APIKey, client.WithoutRetries()), entryIDs: map[string]string{}}
		l.hot = b.send(client.SendRequest{SenderID: "ann", Amount: 1_000_000, Count: 100_000})
		spare := b.send(client.SendRequest{SenderID: "ann", Amount: 300, Count: 3, Split: "equal"})
		b.grab(spare, "bo", client.Won)

		ctx, stop := context.WithCancel(t.Context())
		var workers sync.WaitGroup
		defer workers.Wait()
		defer stop()
		for range 8 {
			workers.Go(func() {
				for ctx.Err() == nil {
					l.turn(ctx)
				}
			})
		}
		testenv.Eventually(t, "the load is under way", func() bool { return l.turns.Load() > 40 })
		b.use(storage.Serve(t, serveFlags...).URL)
		testenv.Eventually(t, "the former node fails", func() bool { return l.failures.Load() > 0 })
		stop()
		workers.Wait()

		_, err = l.api.Grab(t.Context(), client.GrabRequest{PacketID: spare, UserID: "cy"})
		want(t, "the former node refuses a grab", err != nil, true)
		_, err = l.api.Deposit(t.Context(), client.Transfer{UserID: "cy", Amount: 1})
		want(t, "the former node refuses a deposit", err != nil, true)
		_, _ = l.api.Cancel(t.Context(), spare) // it can only mark the packet, which the new node then refunds
		testenv.Eventually(t, "the refund is made", func() bool { return b.packet(spare).RefundedAmount == 200 })
		b.checkAnswered(l)
	})
}

func (b *books) checkAnswered(l *load) {
	t := b.t
	claims, earned, refunds := map[string]int64{}, map[string]int64{}, map[string]int64{}
	for _, event := range b.readEvents("").Items {
		switch data := event.Data; event.Type {
		case "claim.created":
			claims[data.ClaimID+" of "+data.UserID] += data.Amount
			earned[data.UserID] += data.Amount
		case "packet.refunded":
			refunds[data.PacketID] += data.Amount
		}
	}
	for _, win := range l.wins {
		want(t, "the claim "+win.ClaimID, claims[win.ClaimID+" of "+win.UserID], win.Amount)
		want(t, "the balance of "+win.UserID, b.balance(win.UserID, "CNY"), earned[win.UserID])
	}
	for _, cancelled := range l.cancelled {
		want(t, "the refund of "+cancelled.ID, refunds[cancelled.ID], cancelled.RefundedAmount)
	}
	for key, entryID := range l.entryIDs {
		again, err := b.api.Withdraw(t.Context(), client.Transfer{UserID: "ann", Amount: 1, IdempotencyKey: key})
		testenv.Require(t, err)
		want(t, "a repeated withdrawal", again.EntryID, entryID)
	}
	b.CheckBooks(t)
}
