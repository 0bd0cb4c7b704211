package harness

import (
	"crypto/rand"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"hongbao/client"
	"hongbao/internal/testenv"
)

// Receiver is an integrator's webhook. A request that the Standard Webhooks library does not verify fails the test.
type Receiver struct {
	URL, Secret string

	mu         sync.Mutex
	answer     func(Delivery) int
	deliveries []Delivery
}

// Delivery is one request to a Receiver.
type Delivery struct {
	ID     string         `json:"-"`
	Bytes  int            `json:"-"`
	Body   string         `json:"-"`
	Status int            `json:"-"` // of the answer
	Events []client.Event `json:"events"`
}

// NewReceiver accepts every request until it is told otherwise.
func NewReceiver(t testing.TB) *Receiver {
	t.Helper()
	r := &Receiver{Secret: "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text()))}
	r.Answer(http.StatusNoContent)
	verifier, err := standardwebhooks.NewWebhook(r.Secret)
	testenv.Require(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return // the sender was killed
		}
		delivery := Delivery{ID: request.Header.Get(standardwebhooks.HeaderWebhookID), Bytes: len(body)}
		delivery.Body = string(body)
		if err := verifier.Verify(body, request.Header); err != nil {
			t.Errorf("%s %s: %v", request.Method, request.URL, err)
		}
		if err := json.Unmarshal(body, &delivery, json.RejectUnknownMembers(true)); err != nil || len(delivery.Events) == 0 {
			t.Errorf("the webhook got %.300s (%v)", body, err)
		}
		w.Header().Set("Location", "/moved") // for answers that redirect
		w.WriteHeader(r.record(delivery))
	}))
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

func (r *Receiver) record(delivery Delivery) (status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delivery.Status = r.answer(delivery)
	r.deliveries = append(r.deliveries, delivery)
	return delivery.Status
}

// Flags make a node deliver here.
func (r *Receiver) Flags() []string {
	return []string{"--webhook-url", r.URL, "--webhook-secret", r.Secret}
}

// Answer sets the status of later answers.
func (r *Receiver) Answer(status int) { r.AnswerWith(func(Delivery) int { return status }) }

// AnswerWith decides the status of each later answer.
func (r *Receiver) AnswerWith(answer func(Delivery) int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

// Deliveries lists the requests so far, refused ones included.
func (r *Receiver) Deliveries() []Delivery {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.deliveries)
}

// Accepted lists the events that were answered with 2xx, repeats included.
func (r *Receiver) Accepted() (events []client.Event) {
	for _, delivery := range r.Deliveries() {
		if delivery.Status/100 == 2 {
			events = append(events, delivery.Events...)
		}
	}
	return events
}
