package load

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"hongbao/client"
)

// A failing server gets a moment to recover, instead of a busy loop.
const pauseAfterError = 50 * time.Millisecond

// win has no pointers, so that millions of them cost the collector nothing.
type win struct{ packet, slot, user, amount uint32 }

// tally is what one connection saw. Refusals and errors count grabs, not requests.
type tally struct {
	wins       []win
	grabsUS    []uint32 // latencies
	readsUS    []uint32
	sendsUS    []uint32
	refusals   int
	errors     int
	firstError error
	shed       int // the errors that were 503s
	rainTally
}

// worker drives one connection, and shares nothing that it writes.
type worker struct {
	*trial
	tally
	conn   conn
	number int
	body   []byte
}

// grab makes one grab in one request.
func (w *worker) grab(ctx context.Context, p *packet, user uint32) (soldOut bool) {
	w.body = append(w.appendID(append(w.body[:0], `{"user_id":"`...), user), `"}`...)
	return w.postGrabs(ctx, p.grabPath, p, user, 1)
}

// grabBatch makes a grab for each of count users, from first on, in one request.
func (w *worker) grabBatch(ctx context.Context, p *packet, first, count uint32) (soldOut bool) {
	body := w.body[:0]
	body = append(body, `{"grabs":[`...)
	for i := range count {
		body = append(append(append(body, `{"packet_id":"`...), p.id...), `","user_id":"`...)
		body = append(w.appendID(body, first+i), `"},`...)
	}
	body = append(body[:len(body)-1], "]}"...)
	w.body = body
	return w.postGrabs(ctx, "/v1/grabs", p, first, count)
}

func (w *worker) postGrabs(ctx context.Context, path string, p *packet, first, count uint32) (soldOut bool) {
	sent := time.Since(w.started)
	answer, err := w.conn.post(ctx, path, nil, w.body)
	if err != nil {
		w.fail(count, err)
		return false
	}
	w.noteLatency(sent)

	var failed uint32
	for i := range count {
		r, rest, ok := scanResult(answer)
		switch {
		case ok && string(r.outcome) == client.Won:
			w.wins = append(w.wins, win{p.number, r.slot, first + i, r.amount})
		case ok && string(r.outcome) == client.SoldOut:
			w.refusals++
			soldOut = true
		default: // Users are distinct and packets open, so no other outcome is a fair refusal.
			if failed++; err == nil {
				err = fmt.Errorf("unexpected result: %.300s", answer[:len(answer)-len(rest)])
			}
		}
		answer = rest
	}
	if err != nil {
		w.fail(failed, err)
	}
	return soldOut
}

// sendSmall sends a ten-share packet over the worker's own connection. It returns nil on an error.
func (w *worker) sendSmall(ctx context.Context, sender string) *packet {
	body := append(append(w.body[:0], `{"sender_id":"`...), sender...)
	body = strconv.AppendInt(append(body, `","amount":`...), smallShares*meanShare, 10)
	body = strconv.AppendInt(append(body, `,"count":`...), smallShares, 10)
	w.body = append(append(append(body, `,"currency":"`...), w.opts.Currency...), `"}`...)

	// Keys are scoped by sender, and each run has new senders, so a scrambled count is unique.
	var key [36]byte
	sent := time.Since(w.started)
	answer, err := w.conn.post(ctx, "/v1/packets", appendUUID(key[:0], w.sends.Add(1)), w.body)
	if err != nil {
		w.fail(1, err)
		return nil
	}
	w.sendsUS = append(w.sendsUS, w.microsecondsSince(sent))
	id, ok := stringAfter(answer, `"id":"`)
	if !ok {
		w.fail(1, fmt.Errorf("no packet id in %.300s", answer))
		return nil
	}
	return w.packets.add(string(id))
}

func (w *worker) noteLatency(sent time.Duration) {
	w.grabsUS = append(w.grabsUS, w.microsecondsSince(sent))
}

func (w *worker) microsecondsSince(sent time.Duration) uint32 {
	return uint32((time.Since(w.started) - sent).Microseconds())
}

func (w *worker) fail(count uint32, err error) {
	w.noteError(count, err)
	time.Sleep(pauseAfterError)
}

func (w *worker) noteError(count uint32, err error) {
	w.errors += int(count)
	if errors.Is(err, errShed) {
		w.shed += int(count)
	}
	if w.firstError == nil {
		w.firstError = err
	}
}
