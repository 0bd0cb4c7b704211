package main

import (
	"context"
	"fmt"
	"net/url"

	"hongbao/client"
)

// shortHistory is also the length of a page, so that both users' answers are of one size.
const shortHistory = 10

// measureHistory reads pages of a user with --history claims, each in a packet of its own, against a user with ten.
func measureHistory(ctx context.Context, l *lab) ([]figure, error) {
	return l.onEachSetup(ctx, func(s *server) (figures []figure, err error) {
		t := newTrial(l, s)
		err = t.attempt(ctx, func(t *trial) {
			t.call(post("/v1/wallets/{merchant}/deposits", `{"amount":1000000000000}`), nil)
			t.winPackets(t.names["regular"], shortHistory)
			t.winPackets(t.names["collector"], l.History)
			figures = t.comparePages("claims", "/v1/users/%s/claims")
			figures = append(figures, t.comparePages("entries", "/v1/wallets/%s/entries")...)
		})
		return figures, err
	})
}

func (t *trial) winPackets(user string, count int) {
	ids := t.create(count, post("/v1/packets", offer("{merchant}", 1, "")))
	t.winInBatches(count, func(n int) client.GrabRequest { return client.GrabRequest{PacketID: ids[n], UserID: user} })
}

// comparePages times the first page of the long list, and one from its middle.
func (t *trial) comparePages(list, pathFormat string) (figures []figure) {
	page := func(user string, limit int, cursor string) string {
		path := fmt.Sprintf(pathFormat, url.PathEscape(t.names[user]))
		return fmt.Sprintf("%s?limit=%d&cursor=%s", path, limit, url.QueryEscape(cursor))
	}
	const longestPage = 1000
	var middle client.List[struct{}]
	for left := t.lab.History / 2; left > 0; left -= longestPage {
		t.callExpanded(get(page("collector", min(left, longestPage), middle.NextCursor)), &middle)
	}
	short := read{t.server, page("regular", shortHistory, ""), ""}
	for _, at := range []struct{ name, cursor string }{{"first", ""}, {"middle", middle.NextCursor}} {
		long := read{t.server, page("collector", shortHistory, at.cursor), ""}
		f, err := compareReads(t.ctx, at.name+" page of "+list, long, short, "ten claims", atMost(1.5))
		t.check(err)
		figures = append(figures, f)
	}
	return figures
}
