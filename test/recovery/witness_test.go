package recovery

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"path"
	"slices"
	"sync"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

// witness is the integrator, who remembers what the books may forget: its answers, and its webhook's events.
type witness struct {
	t       *testing.T
	webhook *harness.Receiver

	mu        sync.Mutex
	answers   []string                  // of grabs and transfers, as they came
	wins      map[string]win            // by claim id
	transfers map[string]client.Receipt // by idempotency key
}

type win struct {
	packetID, user string
	amount         int64
}

func newWitness(t *testing.T) *witness {
	return &witness{t: t, webhook: harness.NewReceiver(t), wins: map[string]win{}, transfers: map[string]client.Receipt{}}
}

// RoundTrip notes the answers on their way to a client.
func (w *witness) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, w.note(request, bytes.TrimSpace(body))
}

func (w *witness) note(request *http.Request, body []byte) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch path.Base(request.URL.Path) {
	case "grab", "catch", "grabs":
		var answer struct {
			client.Result
			Results []client.Result
		}
		err = json.Unmarshal(body, &answer)
		w.noteWins(append(answer.Results, answer.Result))
	case "deposits", "withdrawals":
		var receipt client.Receipt
		err = json.Unmarshal(body, &receipt)
		w.transfers[request.Header.Get("Idempotency-Key")] = receipt
	default:
		return nil
	}
	w.answers = append(w.answers, string(body))
	return err
}

func (w *witness) noteWins(results []client.Result) {
	for _, result := range results {
		if !result.Holds() {
			continue
		}
		told := win{result.PacketID, result.UserID, result.Amount}
		if first, known := w.wins[result.ClaimID]; known && first != told && !w.t.Failed() { // one of a flood will do
			w.t.Errorf("share %s was answered as %+v, and again as %+v", result.ClaimID, first, told)
		}
		w.wins[result.ClaimID] = told
	}
}

// loggedAnswers lists the answers to grabs, deposits and withdrawals.
func (w *witness) loggedAnswers() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.answers)
}

// rawEvents lists the events as they were delivered, repeats included.
func (w *witness) rawEvents() (lines []string) {
	for _, delivery := range w.webhook.Deliveries() {
		var body struct{ Events []json.RawMessage }
		testenv.Require(w.t, json.Unmarshal([]byte(delivery.Body), &body))
		for _, event := range body.Events {
			lines = append(lines, string(event))
		}
	}
	return lines
}

// evidence is all that the witness has, as lines for recover.
func (w *witness) evidence() []string { return append(w.rawEvents(), w.loggedAnswers()...) }

// actedOn is what a consumer that follows docs/integrating.md acts on: the first event of each id.
func (w *witness) actedOn() map[string]client.Event {
	w.t.Helper()
	events := map[string]client.Event{}
	for _, event := range w.webhook.Accepted() {
		first, repeat := events[event.EventID]
		if !repeat {
			events[event.EventID] = event
		} else if first.Data.UserID != event.Data.UserID || first.Data.Amount != event.Data.Amount {
			w.t.Fatalf("event %s came as %+v, and again as %+v", event.EventID, first.Data, event.Data)
		}
	}
	return events
}

// unpaid is each packet's amount less its claims and its refund, by the events. Below zero it fails the test.
func (w *witness) unpaid() map[string]int64 {
	w.t.Helper()
	rest := map[string]int64{}
	for _, event := range w.actedOn() {
		switch event.Type {
		case client.EventPacketCreated:
			rest[event.Data.PacketID] += event.Data.Amount
		case client.EventClaimCreated, client.EventPacketRefunded:
			rest[event.Data.PacketID] -= event.Data.Amount
		}
	}
	for id, amount := range rest {
		if amount < 0 {
			w.t.Fatalf("packet %s paid %d more than was put in", id, -amount)
		}
	}
	return rest
}

// balances is what the wallets must hold, by the transfers that were answered and the events.
func (w *witness) balances() map[string]int64 {
	balances := map[string]int64{}
	for _, receipt := range w.transfers {
		balances[receipt.UserID] += receipt.Amount
	}
	for _, event := range w.actedOn() {
		if event.Data.Funding != client.FundingWallet {
			continue
		}
		switch event.Type {
		case client.EventPacketCreated:
			balances[event.Data.SenderID] -= event.Data.Amount
		case client.EventClaimCreated, client.EventPacketRefunded:
			balances[event.Data.UserID] += event.Data.Amount
		}
	}
	return balances
}
