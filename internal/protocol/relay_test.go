package protocol

import (
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"hongbao/internal/events"
	"hongbao/internal/outbox"
	"hongbao/internal/testenv"
	"hongbao/internal/testenv/rig"
	"hongbao/test/harness"
)

const sinkName = "webhook"

// startRelay delivers the site's events to a receiver, until the test ends.
func startRelay(t *testing.T, s *rig.Site, receiver *harness.Receiver, held func() bool) {
	t.Helper()
	webhook, err := events.NewWebhook(receiver.URL, []string{receiver.Secret})
	must(t, err)
	must(t, s.Ledger.Outbox.AddSink(t.Context(), sinkName))
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	relay := &events.Relay{Name: sinkName, Sink: webhook, Ledger: s.Ledger, Log: log, Held: held}
	var running sync.WaitGroup
	running.Go(func() { relay.Run(t.Context()) })
	t.Cleanup(running.Wait)
}

func readSink(t *testing.T, s *rig.Site) outbox.Sink {
	t.Helper()
	sinks, err := s.Ledger.Outbox.Sinks(t.Context())
	must(t, err)
	return sinks[0]
}

// advance notes a delivery of all that is committed up to a position, in the current era.
func advance(t *testing.T, s *rig.Site, name string, from, to int64) {
	t.Helper()
	must(t, s.Ledger.Outbox.Sequence(t.Context()))
	feed, err := s.Ledger.Outbox.Feed(t.Context())
	must(t, err)
	must(t, s.Ledger.Outbox.AdvanceSink(t.Context(), name, feed.Era, from, to))
}

func TestSinkMovesNeitherWithPositionsOfAnotherEraNorPastTheFeed(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		wantNext := func(want int64) {
			t.Helper()
			if got := readSink(t, s).Next; got != want {
				t.Fatalf("the sink is at %d, want %d", got, want)
			}
		}
		must(t, s.Ledger.Outbox.AddSink(t.Context(), sinkName))
		s.Send(1)
		must(t, s.Ledger.Outbox.Sequence(t.Context()))
		before, err := s.Ledger.Outbox.Feed(t.Context())
		must(t, err)
		s.Exec(s.LedgerDB, "UPDATE hb_feed SET era = era + 1")

		must(t, s.Ledger.Outbox.AdvanceSink(t.Context(), sinkName, before.Era, 0, 1))
		wantNext(0)
		advance(t, s, sinkName, 0, 2)
		wantNext(0)
		advance(t, s, sinkName, 0, 1)
		wantNext(1)
	})
}

func TestDeadNodesLeaseDelaysNoEventAfterTheClockIsSetBack(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		const deadNode = 1
		must(t, s.Ledger.Outbox.AddSink(t.Context(), sinkName))
		_, err := s.Ledger.Outbox.LeaseSink(t.Context(), sinkName, deadNode, outbox.SinkLease)
		must(t, err)

		s.Skip(setBack)

		if readSink(t, s).Attended(s.Now()) {
			t.Fatal("the sink counts as attended")
		}
		s.Send(1)
		must(t, s.Ledger.Outbox.Sequence(t.Context()))
		receiver := harness.NewReceiver(t)
		startRelay(t, s, receiver, func() bool { return false })
		testenv.Eventually(t, "the event arrives", func() bool { return len(receiver.Accepted()) == 1 })
	})
}

func TestRelayDropsThePendingEventsOfAnEarlierEra(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		s.Send(1)
		must(t, s.Ledger.Outbox.Sequence(t.Context()))
		// The first delivery fails, and the relay is then held with its event pending.
		var held atomic.Bool
		receiver := harness.NewReceiver(t)
		receiver.AnswerWith(func(harness.Delivery) int {
			held.Store(true)
			return http.StatusInternalServerError
		})
		startRelay(t, s, receiver, held.Load)
		testenv.Eventually(t, "a delivery fails", held.Load)

		s.Exec(s.LedgerDB, "DELETE FROM hb_outbox")
		s.Exec(s.LedgerDB, "UPDATE hb_feed SET next_position = 0, era = era + 1")
		p := s.Send(2)
		must(t, s.Ledger.Outbox.Sequence(t.Context()))
		receiver.Answer(http.StatusOK)
		held.Store(false)

		testenv.Eventually(t, "the sink moves on", func() bool { return readSink(t, s).Next == 1 })
		if got := receiver.Accepted(); len(got) != 1 || got[0].Data.PacketID != string(p.ID) {
			t.Errorf("the webhook got %+v, want the event of %s", got, p.ID)
		}
	})
}
