package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/pool"
)

// release ends the doubt about every packet for which nothing shows that evidence is missing.
func (r *run) release(ctx context.Context) error {
	frozen := ledger.Filter{State: packet.Frozen, OldestFirst: true}
	err := r.Ledger.EachPage(ctx, frozen, journal.MaxPackets, func(page []packet.Status) error {
		return r.releaseEach(ctx, slices.DeleteFunc(page, func(s packet.Status) bool { return r.planned[s.No].Packet != nil }))
	})
	if err != nil {
		return err
	}
	return r.releaseEach(ctx, slices.SortedFunc(maps.Values(r.planned), func(a, b packet.Status) int { return cmp.Compare(a.No, b.No) }))
}

func (r *run) releaseEach(ctx context.Context, statuses []packet.Status) error {
	for _, status := range statuses {
		if err := r.releaseOne(ctx, status); err != nil {
			return fmt.Errorf("packet %s: %w", status.ID, err)
		}
	}
	return nil
}

func (r *run) releaseOne(ctx context.Context, status packet.Status) (err error) {
	if !status.InDoubt() {
		return nil
	}
	if !r.DryRun {
		if status, err = r.fence(ctx, status); err != nil || !status.InDoubt() {
			return err
		}
	}
	answered, err := r.answeredMark(ctx, status)
	switch {
	case err != nil:
		return err
	case r.disputed[status.No]: // its money may have been paid, so it must not be given again or refunded
		r.unreconciled("packet %s stays in doubt: correct or remove its lines that could not be entered", status.ID)
		return nil
	case status.RefundedAmount > 0:
		r.unreconciled("packet %s stays in doubt: its refund shows that claims of %d are missing", status.ID, status.Outstanding())
		return nil
	case answered > status.ClaimedCount && !r.ReleaseGaps:
		r.unreconciled("packet %s stays in doubt: %d of its first %d slots have no claim, and may have been answered. "+
			"Add their claims, or give --release-gaps if nobody was told of them", status.ID, answered-status.ClaimedCount, answered)
		return nil
	}
	if !r.DryRun {
		if err := r.dropPool(ctx, status.ID); err != nil {
			return err
		}
		if err := patiently(ctx, func() error { return r.Ledger.Release(ctx, status.No) }); err != nil {
			return err
		}
	}
	r.summary.Released++
	if status.Doubt.Live() {
		_, err = fmt.Fprintf(r.Listing, "released packet %s, which holds %d\n", status.ID, status.Outstanding())
	} else {
		_, err = fmt.Fprintf(r.Listing, "closed packet %s, and refunded %d\n", status.ID, status.Outstanding())
	}
	return err
}

// fence stops any pool of the lost time from counting, and then takes in the last wins from before.
func (r *run) fence(ctx context.Context, status packet.Status) (packet.Status, error) {
	nos, stop := []packet.No{status.No}, r.Journal.Seal
	if status.Doubt.Live() {
		stop = r.Journal.Void
	}
	if err := patiently(ctx, func() error { return stop(ctx, nos) }); err != nil {
		return status, err
	}
	if _, err := r.enterJournal(ctx, status); err != nil {
		return status, err
	}
	progresses, err := r.Ledger.Progresses(ctx, nos)
	status.Progress = progresses[status.No]
	return status, err
}

// answeredMark is one more than the highest slot that the books, a node or a pool knows to have been given.
func (r *run) answeredMark(ctx context.Context, status packet.Status) (int, error) {
	mark, err := r.Ledger.Answered(ctx, status.No)
	if err != nil {
		return 0, err
	}
	for _, pools := range r.Pools {
		survivor := pools.Take(ctx, []pool.Take{{ID: status.ID}})[0] // without claimants, it only reads
		if survivor.Err != nil && !errors.Is(survivor.Err, pool.ErrStale) {
			return 0, survivor.Err
		}
		mark = max(mark, survivor.Position.Cursor)
	}
	return max(mark, status.SlotMark), nil
}

// dropPool keeps a pool of this lost time from bearing witness after the next. Former keys may be another copy's, and stay.
func (r *run) dropPool(ctx context.Context, id packet.ID) error {
	if len(r.Pools) == 0 {
		return nil
	}
	return r.Pools[0].Remove(ctx, []packet.ID{id})
}
