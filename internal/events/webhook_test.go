package events_test

import (
	"fmt"
	"net/http"
	"testing"

	"hongbao/internal/events"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

func newWebhook(t *testing.T, olderSecrets ...string) (*events.Webhook, *harness.Receiver) {
	receiver := harness.NewReceiver(t)
	webhook, err := events.NewWebhook(receiver.URL, append(olderSecrets, receiver.Secret))
	testenv.Require(t, err)
	t.Cleanup(webhook.Close)
	return webhook, receiver
}

func messages(count int) []events.Message {
	all := make([]events.Message, count)
	for i := range all {
		all[i].JSON = fmt.Appendf(nil, `{"event_id":"%04d"}`, i)
	}
	return all
}

func TestOnly2xxCountsAndARetryKeepsItsID(t *testing.T) {
	webhook, receiver := newWebhook(t)
	refusals := []int{301, 302, 303, 307, 308, 400, 401, 404, 410, 429, 500, 503}
	for _, status := range refusals {
		receiver.Answer(status)
		if n, err := webhook.Send(t.Context(), messages(3)); n != 0 || err == nil {
			t.Errorf("after a %d, %d events count as delivered (%v)", status, n, err)
		}
		webhook.Close()
	}
	receiver.Answer(http.StatusAccepted)
	for range 2 {
		if n, err := webhook.Send(t.Context(), messages(3)); n != 3 || err != nil {
			t.Errorf("delivered %d: %v", n, err)
		}
	}

	deliveries := receiver.Deliveries()
	if len(deliveries) != len(refusals)+2 {
		t.Fatalf("got %d requests: a redirect was followed", len(deliveries))
	}
	// The last is a replay, which a receiver must not drop as a repeated request.
	for i, delivery := range deliveries {
		if isRetry := i <= len(refusals); (delivery.ID == deliveries[0].ID) != isRetry {
			t.Errorf("request %d has the id %s, and the first %s", i, delivery.ID, deliveries[0].ID)
		}
	}
}

func TestEverySecretSigns(t *testing.T) {
	webhook, receiver := newWebhook(t, "whsec_b2xkZXIgc2VjcmV0")
	if _, err := webhook.Send(t.Context(), messages(1)); err != nil || len(receiver.Accepted()) != 1 {
		t.Errorf("got %v: %v", receiver.Deliveries(), err)
	}
}

func TestTooLargeARequestIsHalvedUntilItFits(t *testing.T) {
	const count, limitBytes = 1000, 3000
	webhook, receiver := newWebhook(t)
	receiver.AnswerWith(func(d harness.Delivery) int {
		if d.Bytes > limitBytes {
			return http.StatusRequestEntityTooLarge
		}
		return http.StatusOK
	})
	for left := messages(count); len(left) > 0; {
		n, err := webhook.Send(t.Context(), left)
		testenv.Require(t, err)
		left = left[n:]
	}

	accepted, deliveries := receiver.Accepted(), receiver.Deliveries()
	for i, event := range accepted {
		if event.EventID != fmt.Sprintf("%04d", i) {
			t.Fatalf("event %d is %s", i, event.EventID)
		}
	}
	// Three refusals bring 20 KB under the limit, and the size is then remembered.
	if len(accepted) != count || len(deliveries) > 3+9 || deliveries[1].Bytes > deliveries[0].Bytes/2 {
		t.Errorf("%d events came in %d requests", len(accepted), len(deliveries))
	}
}

func TestASpellOf413ForEverythingDoesNotShrinkLaterRequests(t *testing.T) {
	webhook, receiver := newWebhook(t)
	receiver.Answer(http.StatusRequestEntityTooLarge)
	if n, err := webhook.Send(t.Context(), messages(100)); n != 0 || err == nil {
		t.Errorf("%d events count as delivered (%v)", n, err)
	}
	receiver.Answer(http.StatusOK)
	if n, err := webhook.Send(t.Context(), messages(100)); n != 100 {
		t.Errorf("a request carries %d of 100 events (%v)", n, err)
	}
}
