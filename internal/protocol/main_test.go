package protocol

import (
	"context"
	"flag"
	"testing"
	"time"

	"hongbao/internal/grab"
	"hongbao/internal/packet"
	"hongbao/internal/pool"
	"hongbao/internal/testenv"
	"hongbao/internal/testenv/rig"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "6") // much of the time goes on waiting for the servers' timeouts
	testenv.Main(m)
}

type balances = map[string]int64

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantSlot(t *testing.T, g grab.Grab, outcome packet.Outcome, slot int) {
	t.Helper()
	if g.Outcome != outcome || g.Slot != slot || g.Amount != rig.Share(slot) {
		t.Fatalf("%s: %s, slot %d, amount %d; want %s, slot %d, amount %d", g.User, g.Outcome, g.Slot, g.Amount, outcome, slot, rig.Share(slot))
	}
}

func wantOutcome(t *testing.T, g grab.Grab, outcome packet.Outcome) {
	t.Helper()
	if g.Outcome != outcome {
		t.Fatalf("%s: %s, want %s", g.User, g.Outcome, outcome)
	}
}

// later runs work beside the test, which receives its result.
func later[T any](work func() T) <-chan T {
	result := make(chan T, 1)
	go func() { result <- work() }()
	return result
}

func grabLater(n *rig.Node, p *packet.Packet, user string) <-chan grab.Grab {
	return later(func() grab.Grab { return n.Grab(p, user) })
}

// takeAndDie takes a slot as a node does that dies before its append.
func takeAndDie(t *testing.T, s *rig.Site, p *packet.Packet, user string) {
	t.Helper()
	take := pool.Take{ID: p.ID, Claimants: []packet.Claimant{{User: user}}, Cap: 1, Released: p.Count}
	if taken := s.Pools.Take(t.Context(), []pool.Take{take})[0]; taken.Err != nil || taken.Grants[0].Kind != pool.Fresh {
		t.Fatalf("%s took %+v, want a free slot", user, taken)
	}
}

// plant puts a pool in place behind the nodes' backs.
func plant(t *testing.T, s *rig.Site, p *packet.Packet, epoch pool.Epoch, holders ...packet.Win) {
	t.Helper()
	must(t, s.Pools.Load(t.Context(), []pool.Load{{ID: p.ID, Epoch: epoch, Holders: holders, Life: time.Minute}})[0])
}

// settleNow makes claims and credits of wins, without the journal.
func settleNow(t *testing.T, s *rig.Site, p *packet.Packet, wins ...packet.Win) {
	t.Helper()
	must(t, settleWins(t, s, p, wins...))
}

// busyWins is so many claims that, written at once, they are sure to move to hb_history.
const busyWins = 40

// drops is one user's wins of consecutive slots, each under a ticket of its own.
func drops(s *rig.Site, user string, firstSlot, count int) (wins []packet.Win) {
	for slot := firstSlot; slot < firstSlot+count; slot++ {
		win := s.Win(user, slot)
		win.Ticket = slot
		wins = append(wins, win)
	}
	return wins
}

// writeWallets writes every credit to its wallet's row.
func writeWallets(t *testing.T, s *rig.Site) {
	t.Helper()
	must(t, s.Reader().Unwritten.WriteAll(t.Context()))
}

func losePool(t *testing.T, s *rig.Site, p *packet.Packet) {
	t.Helper()
	must(t, s.Pools.Remove(t.Context(), []packet.ID{p.ID}))
}

// watchedPools is a real store, with a chance for the test to act around its calls.
type watchedPools struct {
	pool.Store
	afterTake  func()
	beforeLoad func()
	afterLoad  func(errs []error)
}

func (w watchedPools) Take(ctx context.Context, takes []pool.Take) []pool.Taken {
	taken := w.Store.Take(ctx, takes)
	if w.afterTake != nil {
		w.afterTake()
	}
	return taken
}

func (w watchedPools) Load(ctx context.Context, loads []pool.Load) []error {
	if w.beforeLoad != nil {
		w.beforeLoad()
	}
	errs := w.Store.Load(ctx, loads)
	if w.afterLoad != nil {
		w.afterLoad(errs)
	}
	return errs
}

// The statements at which tests step in.
const (
	appendsWins  = "INSERT INTO hb_journal"
	readsJournal = "FROM hb_journal"
	paysClaims   = "INSERT INTO hb_claim_runs"
	commits      = "COMMIT"
)

// holdFenceLock stops a reload or a seal just before it locks out the appends.
func holdFenceLock(s *rig.Site, proxy *testenv.Proxy) *testenv.Trap {
	if s.Kind == rig.Postgres {
		return proxy.Hold("pg_advisory_xact_lock(")
	}
	return proxy.Hold("INSERT INTO hb_pools")
}
