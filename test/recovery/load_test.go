package recovery

import (
	"math/rand/v2"
	"slices"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

func TestRestoreUnderLoadIsRecoveredAndSoIsASecond(t *testing.T) {
	on(t, harness.Stacks, func(t *testing.T, s *site) {
		hot := s.sendHot()
		for range 2 {
			toEmpty, toCancel := s.sendSmall()
			stopCrowd := s.startCrowd(hot, s.once, s.once)
			s.awaitWins(hot)
			backup := s.storage.Backup(t)
			s.awaitWins(hot)
			s.tradeOn(toEmpty, toCancel)
			stopCrowd()

			s.restore(backup)
			s.recoverInSteps(hot)
		}
		s.finish(hot)
	})
}

// recoverInSteps opens for business with no evidence, then with half of it, and at last with all of it.
func (s *site) recoverInSteps(hot []client.Packet) {
	s.t.Helper()
	s.resume()
	s.wantNothingMorePaid(hot)

	evidence := s.evidence()
	rand.Shuffle(len(evidence), func(i, j int) { evidence[i], evidence[j] = evidence[j], evidence[i] })
	if partly := s.recover(evidence[:len(evidence)/2]); partly.ExitCode() > 1 {
		s.t.Fatalf("recover exited with %d:\n%s", partly.ExitCode(), partly.Output())
	}
	s.wantNothingMorePaid(hot)

	// A crowd leaves slots that were taken and never answered. The witness has every answer, so it can say so.
	evidence = slices.Concat(evidence, evidence[:len(evidence)/3])
	wantExit(s.t, s.recover(evidence, "--complete", "--release-gaps"), 0)
	s.wantTruth()
	s.wantCatchesKnown(hot)

	books, events := s.books(), len(s.node.Events(s.t))
	wantExit(s.t, s.recover(evidence, "--complete", "--release-gaps"), 0)
	want(s.t, "the books after a second run", s.books(), books)
	want(s.t, "events after a second run", len(s.node.Events(s.t)), events)
}

// wantNothingMorePaid tries to get money out of packets that are in doubt.
func (s *site) wantNothingMorePaid(hot []client.Packet) {
	s.t.Helper()
	for _, packet := range hot {
		results, err := s.api.GrabBatch(s.t.Context(), []client.GrabRequest{s.tap(packet, "eager")})
		testenv.Require(s.t, err)
		want(s.t, "a win from a packet in doubt", results[0].Holds(), false)
	}
	for _, packet := range s.packetsAndRains() {
		cancel := s.once.Cancel
		if packet.Kind == client.KindRain {
			cancel = s.once.CancelRain
		}
		if cancelled, err := cancel(s.t.Context(), packet.ID); err == nil {
			want(s.t, "the refund of "+packet.ID+" after a cancel", cancelled.RefundedAmount, packet.RefundedAmount)
		}
	}
	s.deliver()
	s.unpaid()
}

// wantCatchesKnown repeats the last winning catches of each rain, which only their own drop finds again.
func (s *site) wantCatchesKnown(hot []client.Packet) {
	s.t.Helper()
	for _, rain := range hot {
		if rain.Kind != client.KindRain {
			continue
		}
		claims := s.claims(rain)
		for _, claim := range claims[len(claims)-10:] {
			drop, _ := s.drops.Load(rain.ID + claim.UserID)
			catch := client.CatchRequest{RainID: rain.ID, UserID: claim.UserID, Drop: drop.(int)}
			again, err := s.api.Catch(s.t.Context(), catch)
			testenv.Require(s.t, err)
			want(s.t, "a repeated catch", again.Outcome+" "+again.ClaimID, client.AlreadyWon+" "+claim.ClaimID)
		}
	}
}
