package journal

import (
	"context"
	"database/sql"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/pool"
	"hongbao/internal/sqldb"
)

// Lease is how long other nodes leave a load alone after its last sign of life.
const Lease = time.Second

// voidEpoch is no pool's, and nor is any below it. Unlike 0, it does not mean that the packet never had a win.
const voidEpoch pool.Epoch = -1

// Gate says whether a packet's wins are accepted.
type Gate string

// The gates. Sealed is final.
const (
	Open   Gate = "open"
	Paused Gate = "paused"
	Sealed Gate = "sealed"
)

// Fence decides which wins of a packet count: those of its epoch, while the gate is open.
type Fence struct {
	Epoch  pool.Epoch // 0 until the first load
	Gate   Gate
	Leased bool // the node that wrote the epoch may still be loading

	no           packet.No
	leaseUntilMs int64
	nowMs        int64 // the database's clock, which every node shares
}

// Fences reads the fences of packets. A packet that was never loaded has an open one with no epoch.
func (j *Journal) Fences(ctx context.Context, nos []packet.No) (map[packet.No]Fence, error) {
	return readFences(j.db.Read(ctx), nos)
}

// Swap names the epoch last read, and the one to put in its place.
type Swap struct{ From, To pool.Epoch }

// Advance writes new epochs by compare-and-set, takes their leases, and returns the fences as they
// now stand. It waits for appends in flight, and fences off later ones.
func (j *Journal) Advance(ctx context.Context, swaps map[packet.No]Swap) (map[packet.No]Fence, error) {
	return j.change(ctx, slices.Collect(maps.Keys(swaps)), func(f *Fence) {
		if swap := swaps[f.no]; f.Gate == Open && f.Epoch == swap.From {
			f.Epoch, f.leaseUntilMs = swap.To, f.nowMs+Lease.Milliseconds()
		}
	})
}

// Seal ends the acceptance of wins for good. Once it returns, no further win can appear.
func (j *Journal) Seal(ctx context.Context, nos []packet.No) error {
	_, err := j.change(ctx, nos, func(f *Fence) { f.Gate = Sealed })
	return err
}

// Pause closes the gate of a packet that is not sealed. Once it returns, no win can appear.
//
// Each pause writes a void epoch of its own, even at a gate that is closed already. That defeats any resume
// from before it. It also gives back, at the resume, the slots that were taken and refused meanwhile.
func (j *Journal) Pause(ctx context.Context, no packet.No) error {
	token := voidEpoch - 1 - pool.Epoch(rand.Int64N(math.MaxInt64))
	_, err := j.change(ctx, []packet.No{no}, func(f *Fence) {
		if f.Gate != Sealed {
			f.Gate, f.Epoch, f.leaseUntilMs = Paused, token, 0
		}
	})
	return err
}

// Resume opens a paused gate, unless there has been a pause since the fence had the given epoch.
func (j *Journal) Resume(ctx context.Context, no packet.No, seen pool.Epoch) error {
	_, err := j.change(ctx, []packet.No{no}, func(f *Fence) {
		if f.Gate == Paused && f.Epoch == seen {
			f.Gate = Open
		}
	})
	return err
}

// Void ends the current epochs, so that the packets' pools are loaded anew.
func (j *Journal) Void(ctx context.Context, nos []packet.No) error {
	_, err := j.change(ctx, nos, func(f *Fence) {
		if f.Gate != Paused { // a pause's epoch is void already, and a resume goes by it
			f.Epoch, f.leaseUntilMs = voidEpoch, 0
		}
	})
	return err
}

// change edits fences under an exclusive lock. edit must be safe to apply twice.
func (j *Journal) change(ctx context.Context, nos []packet.No, edit func(*Fence)) (fences map[packet.No]Fence, err error) {
	if len(nos) == 0 {
		return nil, nil
	}
	nos = slices.Sorted(slices.Values(nos))
	err = j.db.Write(ctx, func(tx sqldb.Session) error {
		if err := lockOrCreate(tx, nos, edit); err != nil {
			return err
		}
		if fences, err = readFences(tx, nos); err != nil {
			return err
		}
		var changed []Fence
		for _, no := range nos {
			fence := fences[no]
			if edit(&fence); fence != fences[no] {
				fences[no], changed = fence, append(changed, fence)
			}
		}
		return writeFences(tx, changed, tx.Overwrite("packet_no", "epoch, gate, lease_until"))
	})
	return fences, err
}

// lockOrCreate is an upsert, since a row that is not there can be neither locked nor sealed.
// New rows are edited already, which spares a first load a second write.
func lockOrCreate(tx sqldb.Session, nos []packet.No, edit func(*Fence)) error {
	if err := sqldb.LockFairly(tx, nos, true); err != nil {
		return err
	}
	var nowMs int64
	if err := tx.Scan("SELECT "+tx.NowMs, nil, &nowMs); err != nil {
		return err
	}
	rows := make([]Fence, len(nos))
	for i, no := range nos {
		rows[i] = Fence{no: no, Gate: Open, nowMs: nowMs}
		edit(&rows[i])
	}
	return writeFences(tx, rows, tx.Upsert("packet_no", "epoch = hb_pools.epoch"))
}

func writeFences(tx sqldb.Session, rows []Fence, upsert string) error {
	return sqldb.Insert(tx, "hb_pools (packet_no, epoch, gate, lease_until)", upsert, rows, func(args []any, f *Fence) []any {
		return append(args, int64(f.no), int64(f.Epoch), string(f.Gate), f.leaseUntilMs)
	})
}

func readFences(s sqldb.Session, nos []packet.No) (map[packet.No]Fence, error) {
	fences := make(map[packet.No]Fence, len(nos))
	for _, no := range nos {
		fences[no] = Fence{no: no, Gate: Open}
	}
	query := "SELECT packet_no, epoch, gate, lease_until, " + s.NowMs + fromFences(s, nos)
	var f Fence
	into := []any{(*int64)(&f.no), (*int64)(&f.Epoch), (*string)(&f.Gate), &f.leaseUntilMs, &f.nowMs} // plain types scan without reflection
	return fences, s.Each(query, nil, func(rows *sql.Rows) error {
		err := rows.Scan(into...)
		// A lease that ends too far ahead was written before the clock was set back.
		f.Leased = f.nowMs < f.leaseUntilMs && f.leaseUntilMs <= f.nowMs+2*Lease.Milliseconds()
		fences[f.no] = f
		return err
	})
}

func fromFences(s sqldb.Session, nos []packet.No) string {
	return " FROM hb_pools" + s.Using("PRIMARY") + " WHERE packet_no IN " + sqldb.Numbers(nos)
}
