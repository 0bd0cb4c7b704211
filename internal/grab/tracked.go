package grab

import (
	"sync"
	"sync/atomic"
	"time"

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

	// ownEpoch is the last that this node wrote. It need not wait for its own lease. Only the reload under way uses it.
	ownEpoch pool.Epoch
}

func newTracked(status packet.Status) *tracked {
	t := &tracked{Packet: status.Packet}
	t.progress.Store(&status.Progress)
	return t
}

// bytes estimates the memory that it takes.
func (t *tracked) bytes() int {
	size := 1000 + len(t.Message) + len(t.Metadata) + t.Count/8
	for _, user := range t.Recipients {
		size += 16 + len(user)
	}
	return size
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
	if !progress.State.Live() && progress.State != packet.Frozen { // forget tells recovery of a frozen one's slots
		t.durable = nil
	}
	t.progress.Store(&progress)
}

// expectClaimAt moves the cached time of the last claim ahead of settlement. Should the clock then be set back,
// the rules know that a user who seems to come too early may be a holder.
func (t *tracked) expectClaimAt(at time.Time) {
	atUs := at.UnixMilli() * 1000 // packets open and drops fall on whole milliseconds, so a crowd rarely writes
	if atUs <= t.progress.Load().LastClaimAtUs {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	progress := *t.progress.Load()
	progress.LastClaimAtUs = max(progress.LastClaimAtUs, atUs)
	t.progress.Store(&progress)
}

func (t *tracked) position() (seen pool.Position, reloads int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.seen, t.reloads
}

// reloading reports whether this node is loading the pool, and how many reloads it has finished.
func (t *tracked) reloading() (underWay bool, reloads int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.reload != nil, t.reloads
}

// observe notes a pool's position. The caller holds mu.
func (t *tracked) observe(position pool.Position) {
	if position.Epoch != t.seen.Epoch {
		t.seen = position
		t.durable = nil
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
