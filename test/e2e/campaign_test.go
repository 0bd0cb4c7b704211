package e2e

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"hongbao/client"
)

func TestListsFilterAndPageAndACampaignIsCancelledAsOne(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		const campaign = "春节/Eve 100%"
		open := s.rain(client.RainRequest{Count: 10, Campaign: campaign}).ID
		paused := s.rain(client.RainRequest{Count: 10, Campaign: campaign}).ID
		later := s.rain(client.RainRequest{Count: 10, Campaign: campaign, Duration: 60, Drops: 1, OpensAt: time.Now().Add(time.Hour)}).ID
		other := s.rain(client.RainRequest{Count: 10, Campaign: "春节/eve 100%", SenderID: "rival"}).ID
		finished := s.send(client.SendRequest{SenderID: "ann", Amount: 5, Count: 1, Campaign: campaign}).ID
		gift := s.send(client.SendRequest{SenderID: "ann", Amount: 7, Count: 1, Campaign: campaign}).ID
		plain := s.send(client.SendRequest{SenderID: "Ann", Amount: 9, Count: 1}).ID
		s.wantGrab(finished, "bo", client.Won)
		_, err := s.api.Pause(t.Context(), paused)
		s.must(err)

		type list = client.List[client.Packet]
		packets := func(f client.Filter, page client.Page) (list, error) { return s.api.Packets(t.Context(), f, page) }
		rains := func(f client.Filter, page client.Page) (list, error) { return s.api.Rains(t.Context(), f, page) }
		both := func(f client.Filter, page client.Page) (list, error) {
			return s.api.Campaign(t.Context(), campaign, f.State, page)
		}
		wantList := func(read func(client.Filter, client.Page) (list, error), filter client.Filter, want ...string) {
			t.Helper()
			var got []string
			for _, packet := range allPages(s, 2, func(page client.Page) (list, error) { return read(filter, page) }) {
				got = append(got, packet.ID)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%+v: got %q, want %q", filter, got, want)
			}
		}
		wantList(packets, client.Filter{}, plain, gift, finished)
		wantList(packets, client.Filter{SenderID: "ann"}, gift, finished)
		wantList(packets, client.Filter{State: client.StateOpen}, plain, gift)
		wantList(packets, client.Filter{SenderID: "ann", State: client.StateFinished, Campaign: campaign}, finished)
		wantList(packets, client.Filter{SenderID: "shop"})
		wantList(rains, client.Filter{}, other, later, paused, open)
		wantList(rains, client.Filter{Campaign: campaign}, later, paused, open)
		wantList(rains, client.Filter{State: client.StateOpen}, other, open)
		wantList(rains, client.Filter{State: client.StateScheduled}, later)
		wantList(rains, client.Filter{State: client.StatePaused, SenderID: "shop"}, paused)
		wantList(both, client.Filter{}, gift, finished, later, paused, open)

		for _, want := range []int{4, 0} {
			answer, err := s.api.CancelCampaign(t.Context(), campaign)
			if s.must(err); answer.CancelledCount != want {
				t.Errorf("got %+v, want %d cancelled", answer, want)
			}
		}
		wantList(both, client.Filter{State: client.StateCancelled}, gift, later, paused, open)
		wantList(rains, client.Filter{State: client.StateOpen}, other)
		s.wantBalance("shop", 3000)
		s.wantBalance("ann", 7)
		_, err = s.api.CancelCampaign(t.Context(), "unknown")
		wantRefusal(t, err, http.StatusNotFound, client.CodeNotFound)
	})
}
