package grab

import (
	"sync"
	"sync/atomic"

	"hongbao/internal/packet"
	"hongbao/internal/pool"
)

// tracked is what this node remembers of a packet. All of it may be forgotten at any time.
type tracked struct {
	*packet.Packet
	progress atomic.Pointer[packet.Progress] // may lag behind the ledger
	// checkedAtMs is when a refusal last asked for the progress to be read again.
	checkedAtMs atomic.Int64
	// watched is set while a check for lost slots is pending.
	watched atomic.Bool
	// sealed is set once this node has sealed the packet.
	sealed    atomic.Bool
	lateGrabs atomic.Int64
	roster    atomic.Pointer[roster]

	mu      sync.Mutex
	seen    pool.Position
	durable []uint64 // a bit for each slot that is known to be committed under seen.Epoch
	reloads int      // how many this node has finished
	reload  *reload  // the one under way
	// ownEpoch is the last that this node wrote. It need not wait for its own lease.
	ownEpoch pool.Epoch
}

func newTracked(status packet.Status) *tracked {
	t := &tracked{Packet: status.Packet}
	t.progress.Store(&status.Progress)
	return t
}

func numbers(packets []*tracked) []packet.No {
	nos := make([]packet.No, len(packets))
	for i, t := range packets {
		nos[i] = t.No
	}
	return nos
}

func (t *tracked) status() packet.Status {
	return packet.Status{Packet: t.Packet, Progress: *t.progress.Load()}
}

// update takes in a reading of the ledger. One that was overtaken must not bring an ended packet back.
func (t *tracked) update(progress packet.Progress) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if last := t.progress.Load(); progress.State.Live() && !last.State.Live() && !last.InDoubt() {
		return
	}
	if !progress.State.Live() && progress.State != packet.Frozen { // Forget tells recovery of a frozen one's slots
		t.durable = nil
	}
	t.progress.Store(&progress)
}

func (t *tracked) position() (seen pool.Position, reloads int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.seen, t.reloads
}

// observe notes a pool's position. The caller holds mu.
func (t *tracked) observe(position pool.Position) {
	if position.Epoch != t.seen.Epoch {
		t.seen, t.durable = position, nil
	}
	t.seen.Cursor = max(t.seen.Cursor, position.Cursor)
}

// isDurable needs mu held, and an observe of the epoch in question.
func (t *tracked) isDurable(slot int) bool {
	return slot/64 < len(t.durable) && t.durable[slot/64]&(1<<(slot%64)) != 0
}

// markDurable notes wins that are committed. The marks count only in that epoch: in another,
// the slot may belong to someone whose win is not.
func (t *tracked) markDurable(epoch pool.Epoch, wins []packet.Win) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.seen.Epoch != epoch {
		return
	}
	for i := range wins {
		slot := wins[i].Slot
		for slot/64 >= len(t.durable) {
			t.durable = append(t.durable, 0)
		}
		t.durable[slot/64] |= 1 << (slot % 64)
	}
}
