package load

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"time"
)

const (
	chatMembers = 12 // two more than a packet has shares
	chatSenders = 1000
	chatPeople  = 2_000_000
	// memberStride keeps a group's members distinct, and far apart in every shape of id.
	memberStride = chatPeople / chatMembers
)

func (w *worker) chat(ctx context.Context) {
	for first, count := w.nextUsers(chatMembers); count > 0; first, count = w.nextUsers(chatMembers) {
		group := first / chatMembers
		if !w.awaitTurn(group) {
			return
		}
		if p := w.sendSmall(ctx, w.senders[int(group)%len(w.senders)]); p != nil {
			w.openTogether(ctx, p, scramble(group)%chatPeople, count)
		}
	}
}

// awaitTurn keeps a paced chat to its schedule. It reports false if the group's turn is after the end.
func (w *worker) awaitTurn(group uint32) bool {
	if w.opts.ChatPace == 0 {
		return true
	}
	due := time.Duration(float64(group) * smallShares / w.opts.ChatPace * float64(time.Second))
	if due >= w.opts.Duration {
		return false
	}
	time.Sleep(time.Until(w.started.Add(due)))
	return true
}

// openTogether has each member tap the packet and read its claims. Then the last winner reads their wallet.
func (w *worker) openTogether(ctx context.Context, p *packet, firstMember, members uint32) {
	claimsPath, winsAtSend := "/v1/packets/"+p.id+"/claims", len(w.wins)
	for i := range members {
		if w.over.Load() {
			return
		}
		member, winsAtTap := (firstMember+i*memberStride)%chatPeople, len(w.wins)
		w.grab(ctx, p, member)
		won := len(w.wins) > winsAtTap
		claims, ok := w.get(ctx, claimsPath)
		w.body = w.appendID(w.body[:0], member)
		if ok && won && !bytes.Contains(claims, w.body) {
			w.fail(1, fmt.Errorf("user %s won in packet %s, but is not among its claims", w.body, p.id))
		}
	}
	if len(w.wins) > winsAtSend {
		w.body = w.appendID(w.body[:0], w.wins[len(w.wins)-1].user)
		w.get(ctx, "/v1/wallets/"+url.PathEscape(string(w.body))+"?currency="+w.opts.Currency)
	}
}

// get returns an answer that is valid until the next request.
func (w *worker) get(ctx context.Context, path string) (answer []byte, ok bool) {
	sent := time.Since(w.started)
	answer, err := w.conn.get(ctx, path)
	if err != nil {
		w.fail(1, err)
		return nil, false
	}
	w.readsUS = append(w.readsUS, w.microsecondsSince(sent))
	return answer, true
}
