package service

import (
	"context"
	"slices"

	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/sqldb"
)

// SetPaused pauses or resumes a rain. Once a pause has returned, no node gives a new win.
func (s *Service) SetPaused(ctx context.Context, p *packet.Packet, paused bool) (packet.Status, error) {
	change := s.resume
	if paused {
		change = s.pause
	}
	progress, err := change(ctx, p.No)
	if err != nil {
		return packet.Status{}, err
	}
	s.Engine.Update(packet.Status{Packet: p, Progress: progress})
	return s.Status(ctx, p)
}

// pause closes the gate before the ledger says so, and resume opens it afterwards.
// So wherever either stops, the gate is closed while the ledger says paused.
func (s *Service) pause(ctx context.Context, no packet.No) (packet.Progress, error) {
	return s.recordPaused(ctx, no, true, func() error { return s.Journal.Pause(ctx, no) })
}

// resume notes, under the ledger's lock, which pause it ends. However late it reaches the gate, it ends no later one.
func (s *Service) resume(ctx context.Context, no packet.No) (packet.Progress, error) {
	var fences map[packet.No]journal.Fence
	progress, err := s.recordPaused(ctx, no, false, func() (err error) {
		fences, err = s.Journal.Fences(ctx, []packet.No{no})
		return err
	})
	if err != nil {
		return progress, err
	}
	return progress, sqldb.RetryLocked(ctx, func() error { return s.Journal.Resume(ctx, no, fences[no].Epoch) })
}

func (s *Service) recordPaused(
	ctx context.Context, no packet.No, paused bool, whileLocked func() error,
) (progress packet.Progress, err error) {
	err = sqldb.RetryLocked(ctx, func() (err error) {
		progress, err = s.Ledger.SetPaused(ctx, no, paused, whileLocked)
		return err
	})
	return progress, err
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
