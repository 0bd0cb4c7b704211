package service

import (
	"context"

	"hongbao/internal/grab"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

var errGrabbingOff = problem.New(problem.Unavailable, "grabbing is switched off for now")

// Grab answers the grabs that have no outcome yet. Every route that can win comes through here.
func (s *Service) Grab(ctx context.Context, grabs []grab.Grab) error {
	rules := s.Settings.Rules()
	if !*rules.Grabbing {
		return errGrabbingOff
	}
	for i := range grabs {
		if rules.DeniedUsers[grabs[i].User] {
			grabs[i].Outcome = packet.NotAllowed
		}
	}
	return s.Engine.Grab(ctx, grabs)
}
