package protocol

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hongbao/internal/events"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/service"
	"hongbao/internal/testenv/rig"
)

func settleWins(t *testing.T, s *rig.Site, p *packet.Packet, wins ...packet.Win) error {
	settlement, err := s.Ledger.Settle(t.Context(), map[packet.No][]packet.Win{p.No: wins})
	return errors.Join(err, settlement.Conflicts[p.No])
}

func refund(t *testing.T, s *rig.Site, p *packet.Packet) {
	t.Helper()
	must(t, s.Ledger.MarkCancelled(t.Context(), []packet.No{p.No}))
	_, err := s.Ledger.Refund(t.Context(), []packet.No{p.No})
	must(t, err)
}

func manyWins(s *rig.Site, count int) []packet.Win {
	wins := make([]packet.Win, count)
	for slot := range wins {
		wins[slot] = s.Win(fmt.Sprint("user-", slot), slot)
	}
	return wins
}

// poller reads events as lines such as "claim.created ann 100".
type poller struct {
	t      *testing.T
	node   *rig.Node
	since  time.Time
	cursor *service.EventCursor
}

func (p *poller) poll(limit int) (lines []string) {
	p.t.Helper()
	for more := true; more; {
		page, err := p.node.Events(p.t.Context(), p.cursor, p.since, limit)
		must(p.t, err)
		if page.More && len(page.Messages) != limit {
			p.t.Fatalf("a page before the last has %d events, want %d", len(page.Messages), limit)
		}
		for _, message := range page.Messages {
			var event events.Event
			must(p.t, json.Unmarshal(message.JSON, &event))
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(event.Type, " ", event.Data.UserID, " ", event.Data.Amount)), " "))
		}
		p.cursor, more = &page.Next, page.More
	}
	return lines
}

func (p *poller) want(lines ...string) {
	p.t.Helper()
	if got := p.poll(1000); !slices.Equal(got, lines) {
		p.t.Fatalf("got %q, want %q", got, lines)
	}
}

func TestEventsThatCommitOutOfOrderAreNotSkipped(t *testing.T) {
	rig.EachServer(t, func(t *testing.T, s *rig.Site) {
		slow, quick := s.Send(2), s.Send(2)
		reader := &poller{t: t, node: s.Node().Settling()}
		reader.want("packet.created 201", "packet.created 201")
		far, proxy := s.Proxied()
		commit := proxy.Hold("INSERT INTO hb_outbox", commits)
		settled := later(func() error { return settleWins(t, far, slow, s.Win("ann", 0)) })
		commit.Await()

		refund(t, s, quick)
		reader.want("packet.refunded sender 201")

		commit.Release()
		must(t, <-settled)
		reader.want("claim.created ann 100")
	})
}

func TestRepeatedAndRefusedWorkPublishesNothing(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, reader := s.Send(3), &poller{t: t, node: s.Node().Settling()}
		for range 2 {
			must(t, settleWins(t, s, p, s.Win("ann", 0)))
		}
		if settleWins(t, s, p, s.Win("bob", 1), s.Win("cat", 0)) == nil {
			t.Error("a slot was paid twice")
		}
		refund(t, s, p)
		refund(t, s, p)
		reader.want("packet.created 303", "claim.created ann 100", "packet.refunded sender 203")
	})
}

func TestEventsOfAFrozenPacketAddUpOnceItIsSettled(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		reader := &poller{t: t, node: s.Node().Settling()}
		for count, ending := range map[int]string{2: "packet.finished 0", 3: "packet.refunded sender 102"} {
			p := s.Send(count)
			must(t, settleWins(t, s, p, s.Win("ann", 0)))
			for range 2 {
				_, err := s.Ledger.Freeze(t.Context(), p.No)
				must(t, err)
			}
			_, err := s.Ledger.Thaw(t.Context(), "test", p.No, []packet.Win{s.Win("cat", 0), s.Win("bob", 1)})
			must(t, err)
			reader.want(fmt.Sprint("packet.created ", p.Amount), "claim.created ann 100", "packet.frozen 0", "claim.created bob 101", ending)
		}
	})
}

func TestPagesOfAnySizeCoverALargeSettlement(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		p, node, wins := s.Send(2100), s.Node().Settling(), manyWins(s, 2100)
		must(t, settleWins(t, s, p, wins...))
		want := []string{fmt.Sprint("packet.created ", p.Amount)}
		for _, win := range wins {
			want = append(want, fmt.Sprint("claim.created ", win.User, " ", win.Amount))
		}
		for _, limit := range []int{333, 1000} {
			if got := (&poller{t: t, node: node}).poll(limit); !slices.Equal(got, append(want, "packet.finished 0")) {
				t.Errorf("pages of %d gave %d events, want %d in order", limit, len(got), len(want)+1)
			}
		}
	})
}

func TestSinceStartsAtATime(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		node := s.Node().Settling()
		s.Send(1)
		s.Skip(time.Minute)
		reader := &poller{t: t, node: node, since: s.Now()}
		reader.want()
		s.Send(2)
		reader.want("packet.created 201")
		(&poller{t: t, node: node, since: reader.since}).want("packet.created 201")
		(&poller{t: t, node: node, since: reader.since.Add(-time.Hour)}).want("packet.created 100", "packet.created 201")
	})
}

func TestPruningKeepsWhatIsRecentOrUndelivered(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		ctx, node := t.Context(), s.Node().Settling()
		wantKept := func(lines ...string) {
			t.Helper()
			must(t, s.Ledger.Outbox.Sequence(ctx))
			must(t, s.Ledger.Outbox.PruneEvents(ctx, s.Now().Add(-time.Hour)))
			(&poller{t: t, node: node}).want(lines...)
		}
		must(t, s.Ledger.Outbox.AddSink(ctx, "quick"))
		must(t, s.Ledger.Outbox.AddSink(ctx, "slow"))
		s.Send(1)
		must(t, settleWins(t, s, s.Send(3), s.Win("ann", 0), s.Win("bob", 1)))
		s.Skip(2 * time.Hour)
		s.Send(2)
		all := []string{"packet.created 100", "packet.created 303", "claim.created ann 100", "claim.created bob 101", "packet.created 201"}

		advance(t, s, "quick", 0, 5)
		wantKept(all...)
		advance(t, s, "slow", 0, 3) // into the middle of the settlement's row
		wantKept(all[2:]...)
		must(t, s.Ledger.Outbox.ForgetSink(ctx, "test", "slow"))
		wantKept(all[4:]...)

		if _, err := node.Events(ctx, &service.EventCursor{Position: 3}, time.Time{}, 10); !problem.Is(err, problem.WrongState) {
			t.Errorf("a cursor before the kept events gave %v, want wrong_state", err)
		}
		(&poller{t: t, node: node, cursor: &service.EventCursor{Position: 4}}).want(all[4:]...)
	})
}

func TestNeitherAReplayNorALateDeliveryMovesASinkPastEvents(t *testing.T) {
	rig.Each(t, func(t *testing.T, s *rig.Site) {
		ctx, start := t.Context(), s.Now()
		wantNext := func(want int64) {
			t.Helper()
			if sinks, err := s.Ledger.Outbox.Sinks(ctx); err != nil || sinks[0].Next != want {
				t.Errorf("got %+v (%v), want it at %d", sinks, err, want)
			}
		}
		must(t, s.Ledger.Outbox.AddSink(ctx, "webhook"))
		s.Send(1)
		s.Send(1)
		must(t, s.Ledger.Outbox.Sequence(ctx))
		advance(t, s, "webhook", 0, 1)

		must(t, s.Ledger.Outbox.ReplaySink(ctx, "test", "webhook", start.Add(time.Hour)))
		wantNext(1)
		must(t, s.Ledger.Outbox.ReplaySink(ctx, "test", "webhook", start))
		advance(t, s, "webhook", 1, 2)
		wantNext(0)
	})
}
