package load

import (
	"encoding/json"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"hongbao/client"
)

// fakeServer keeps honest books in memory, so that a test can make it lie in one way at a time.
type fakeServer struct {
	// tamper changes a packet's claims before they are listed.
	tamper func([]client.Claim) []client.Claim
	// everyThirdWin replaces that win's answer. The claim is kept.
	everyThirdWin func(*client.Result)
	// fee is taken from the sender of each packet.
	fee int64
	// unwritten falls by one at each scrape.
	unwritten atomic.Int64

	mu       sync.Mutex
	balances map[string]int64
	packets  map[string]*client.Packet
	claims   map[string][]client.Claim
	wins     int
}

type fakeRequest struct {
	client.SendRequest
	UserID string               `json:"user_id"`
	IDs    []string             `json:"ids"`
	Grabs  []client.GrabRequest `json:"grabs"`
}

func (f *fakeServer) start(t *testing.T) string {
	f.balances, f.packets, f.claims = map[string]int64{}, map[string]*client.Packet{}, map[string][]client.Claim{}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(id string, r fakeRequest) any{
		"POST /v1/wallets/{id}/deposits":    func(id string, r fakeRequest) any { return f.move(id, r.Amount) },
		"POST /v1/wallets/{id}/withdrawals": func(id string, r fakeRequest) any { return f.move(id, -r.Amount) },
		"GET /v1/wallets/{id}":              func(id string, _ fakeRequest) any { return f.move(id, 0) },
		"POST /v1/packets":                  f.send,
		"GET /v1/packets/{id}":              func(id string, _ fakeRequest) any { return f.packets[id] },
		"GET /v1/packets/{id}/claims":       f.listClaims,
		"POST /v1/packets/{id}/cancel":      f.cancel,
		"POST /v1/packets/{id}/grab":        func(id string, r fakeRequest) any { return f.grab(id, r.UserID) },
		"POST /v1/packets/lookup":           f.lookUp,
		"POST /v1/grabs":                    f.grabBatch,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var request fakeRequest
			_ = json.NewDecoder(r.Body).Decode(&request) // Reads have no body.
			f.mu.Lock()
			answer, _ := json.Marshal(handle(r.PathValue("id"), request))
			f.mu.Unlock()
			w.Header().Set("Content-Length", strconv.Itoa(len(answer)))
			_, _ = w.Write(answer)
		})
	}
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "# TYPE %s gauge\n%[1]s %d\n", unwrittenGauge, max(0, f.unwritten.Add(-1)))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func (f *fakeServer) move(user string, amount int64) client.Wallet {
	f.balances[user] += amount
	return client.Wallet{Balance: big.NewInt(f.balances[user])}
}

func (f *fakeServer) send(_ string, r fakeRequest) any {
	p := &client.Packet{ID: fmt.Sprint("p-", len(f.packets)), SenderID: r.SenderID, Amount: r.Amount, Count: r.Count}
	f.move(r.SenderID, -r.Amount-f.fee)
	f.packets[p.ID] = p
	return p
}

func (f *fakeServer) grab(id, user string) client.Result {
	p := f.packets[id]
	if p.ClaimedCount == p.Count {
		return client.Result{Outcome: client.SoldOut}
	}
	claim := client.Claim{ClaimID: fmt.Sprint(id, "-", p.ClaimedCount), UserID: user, Amount: p.Amount / int64(p.Count)}
	f.claims[id] = append(f.claims[id], claim)
	p.ClaimedCount++
	p.ClaimedAmount += claim.Amount
	result := client.Result{Outcome: client.Won, ClaimID: claim.ClaimID, Amount: claim.Amount}
	if f.wins++; f.wins%3 == 0 && f.everyThirdWin != nil {
		f.everyThirdWin(&result)
	}
	return result
}

func (f *fakeServer) grabBatch(_ string, r fakeRequest) any {
	var results []client.Result
	for _, g := range r.Grabs {
		results = append(results, f.grab(g.PacketID, g.UserID))
	}
	return map[string]any{"results": results}
}

func (f *fakeServer) lookUp(_ string, r fakeRequest) any {
	var found client.List[*client.Packet]
	for _, id := range r.IDs {
		found.Items = append(found.Items, f.packets[id])
	}
	return found
}

func (f *fakeServer) cancel(id string, _ fakeRequest) any {
	p := f.packets[id]
	p.RefundedAmount = p.Amount - p.ClaimedAmount
	f.move(p.SenderID, p.RefundedAmount)
	return p
}

func (f *fakeServer) listClaims(id string, _ fakeRequest) any {
	if f.tamper != nil {
		f.claims[id] = f.tamper(f.claims[id])
	}
	return client.List[client.Claim]{Items: f.claims[id]}
}
