package service

import (
	"context"
	"slices"

	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

// SetPaused pauses or resumes a rain. Once a pause has returned, no node gives a new win.
func (s *Service) SetPaused(ctx context.Context, p *packet.Packet, paused bool) (packet.Status, bool, error) {
	var progress packet.Progress
	err := retryLocked(ctx, func() (err error) {
		// The gate moves under the ledger's lock, so that a pause and a resume cannot cross.
		progress, err = s.Ledger.SetPaused(ctx, p.No, paused, func() error { return s.Journal.SetPaused(ctx, p.No, paused) })
		return err
	})
	if err != nil {
		return packet.Status{}, false, err
	}
	s.Engine.Update(packet.Status{Packet: p, Progress: progress})
	return s.Status(ctx, p)
}

// CancelCampaign cancels every packet and rain of a campaign that has not ended, and returns how many that was.
func (s *Service) CancelCampaign(ctx context.Context, campaign string) (cancelled int, err error) {
	var live []packet.No
	found := false
	err = s.Ledger.EachPage(ctx, ledger.Filter{Campaign: campaign}, journal.MaxPackets, func(page []packet.Status) error {
		found = true
		live = append(live, packet.Nos(slices.DeleteFunc(page, func(status packet.Status) bool { return !status.State.Live() }))...)
		return nil
	})
	if err != nil {
		return 0, err
	}
	if !found {
		return 0, problem.New(problem.NotFound, "campaign: no packet or rain has this label")
	}
	return len(live), s.cancel(ctx, live)
}
