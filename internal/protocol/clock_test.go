package protocol

import (
	"testing"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/testenv"
	"hongbao/internal/testenv/rig"
)

const setBack = -30 * time.Minute

// schedule makes a packet of Send open a minute after it was sent.
func schedule(s *rig.Site, p *packet.Packet) *packet.Packet {
	p.OpensAt = p.OpensAt.Add(time.Minute)
	s.Exec(s.LedgerDB, "UPDATE hb_packets SET opens_at = ? WHERE packet_no = ?", p.OpensAt.UnixMicro(), int64(p.No))
	return p
}

func TestHolderHearsAlreadyWonOnEveryNodeAfterTheClockIsSetBack(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, giver, bystander := s.Send(3), s.Node(), s.Node()
		_, err := bystander.Engine.Packets(t.Context(), p.ID)
		must(t, err)
		wantSlot(t, giver.Grab(p, "ann"), packet.Won, 0)

		s.Skip(setBack)

		for _, node := range []*rig.Node{giver, bystander, s.Node()} {
			wantSlot(t, node.Grab(p, "ann"), packet.AlreadyWon, 0)
			wantOutcome(t, node.Grab(p, "bob"), packet.NotOpen)
		}
	})
}

func TestHolderOfAScheduledPacketHearsAlreadyWonAfterTheClockIsSetBack(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, node := schedule(s, s.Send(3)), s.Node()
		wantOutcome(t, node.Grab(p, "ann"), packet.NotOpen)
		s.Skip(time.Minute)
		wantSlot(t, node.Grab(p, "ann"), packet.Won, 0)

		s.Skip(setBack)

		wantOutcome(t, node.Grab(p, "bob"), packet.NotOpen)
		wantSlot(t, node.Grab(p, "ann"), packet.AlreadyWon, 0)
		node.Settling()
		s.AwaitSettled()
		wantSlot(t, s.Node().Grab(p, "ann"), packet.AlreadyWon, 0)
	})
}

func TestHolderOfADropHearsAlreadyWonAfterTheClockIsSetBack(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p := s.Rain(100, packet.Rain{Seconds: 3600, Drops: 60, WinChance: 1, MaxWins: 5})
		watch := &stopwatch{rain: p}
		options := rig.Options{Now: watch.now}
		node, caught := s.NodeWith(options), packet.Claimant{User: "ann", Ticket: 40}
		caughtAfter := p.DropAt(caught).Sub(p.OpensAt)
		watch.set(caughtAfter)
		wantSlot(t, catchAll(t, node, p, caught)[0], packet.Won, 0)

		watch.set(caughtAfter + setBack)

		wantOutcome(t, catchAll(t, node, p, packet.Claimant{User: "ann", Ticket: 39})[0], packet.NotOpen)
		wantSlot(t, catchAll(t, node, p, caught)[0], packet.AlreadyWon, 0)
		node.Settling()
		s.AwaitSettled()
		wantSlot(t, catchAll(t, s.NodeWith(options), p, caught)[0], packet.AlreadyWon, 0)
	})
}

func TestCrowdThatWaitsForAnOpeningIsAnsweredWithoutAStore(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		p := schedule(s, s.Send(3))
		rain := s.Rain(100, packet.Rain{Seconds: 3600, Drops: 60, WinChance: 1, MaxWins: 5})
		far, proxy := s.Proxied()
		first, later := packet.Claimant{User: "ann"}, packet.Claimant{User: "ann", Ticket: 50}
		watch := &stopwatch{rain: rain}
		watch.set(rain.DropAt(first).Sub(rain.OpensAt))
		node, rainNode := far.Node(), far.NodeWith(rig.Options{Now: watch.now})
		wantOutcome(t, node.Grab(p, "ann"), packet.NotOpen)
		wantOutcome(t, catchAll(t, rainNode, rain, first)[0], packet.Won)

		defer proxy.Partition()()

		wantOutcome(t, catchAll(t, rainNode, rain, later)[0], packet.NotOpen)
		wantOutcome(t, node.Try(p, "bob"), packet.NotOpen)
		s.Skip(setBack)
		wantOutcome(t, node.Try(p, "bob"), packet.NotOpen)
	})
}

func TestWaitingCrowdHearsOfACancelAfterTheClockIsSetBack(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, node := schedule(s, s.Send(3)), s.Node()
		wantOutcome(t, node.Grab(p, "ann"), packet.NotOpen)

		s.Skip(setBack)
		refund(t, s, p)

		testenv.Eventually(t, "the node hears of it", func() bool {
			return node.Try(p, "ann").Outcome == packet.OutcomeCancelled
		})
	})
}
