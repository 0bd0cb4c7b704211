package service

import (
	"context"

	"hongbao/internal/grab"
	"hongbao/internal/metrics"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

var (
	errGrabbingOff = problem.New(problem.Unavailable, "grabbing is switched off for now")
	errHeld        = problem.New(problem.Unavailable, "grabs, refunds and events are held until the operator resumes them")
)

// Grab answers the grabs that have no outcome yet. Every route that can win comes through here.
func (s *Service) Grab(ctx context.Context, grabs []grab.Grab) error {
	s.paying.RLock()
	defer s.paying.RUnlock()
	rules := s.Settings.Rules()
	if *rules.Held {
		return errHeld
	}
	if !*rules.Grabbing {
		return errGrabbingOff
	}
	for i := range grabs {
		if rules.DeniedUsers[grabs[i].User] {
			grabs[i].Outcome = packet.NotAllowed
		}
	}
	if err := s.Engine.Grab(ctx, grabs); err != nil {
		return err
	}
	for from, i := 0, 1; i <= len(grabs); i++ { // in runs, since a batch's outcomes are mostly alike
		if i == len(grabs) || grabs[i].Outcome != grabs[from].Outcome {
			metrics.Grabs[grabs[from].Outcome].Add(float64(i - from))
			from = i
		}
	}
	return nil
}
