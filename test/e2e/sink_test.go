package e2e

import (
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

// withWebhook is on, for a node that delivers to a receiver.
func withWebhook(t *testing.T, stacks []harness.Stack, test func(*testing.T, *server, *harness.Receiver), flags ...string) {
	t.Helper()
	harness.Each(t, stacks, func(t *testing.T, storage *harness.Storage) {
		receiver := harness.NewReceiver(t)
		flags := append(receiver.Flags(), flags...)
		s := newServer(t, storage, storage.Serve(t, flags...))
		s.flags = flags
		test(t, s, receiver)
	})
}

// playPacket makes four events.
func (s *server) playPacket() {
	s.t.Helper()
	s.grabBatch(s.sendExternal(client.SendRequest{SenderID: "ann", Amount: 100, Count: 2}).ID, users(2))
}

func (s *server) wantDelivered(receiver *harness.Receiver, want []client.Event) {
	s.t.Helper()
	s.AwaitDelivered(s.t, "webhook")
	if got := receiver.Accepted(); len(want) == 0 || !reflect.DeepEqual(got, want) {
		s.t.Fatalf("the webhook got %d events, want %d:\n%+v\n%+v", len(got), len(want), got, want)
	}
}

func isFailing(sink client.Sink) bool { return sink.Failures > 0 }

func TestBacklogShowsUntilARetrySucceedsAndAReplayRepeatsIt(t *testing.T) {
	withWebhook(t, harness.Stacks, func(t *testing.T, s *server, receiver *harness.Receiver) {
		receiver.Answer(http.StatusInternalServerError)
		s.sendExternal(client.SendRequest{SenderID: "ann", Amount: 100, Count: 2})
		s.AwaitSink(t, "webhook", "fails", isFailing)
		s.playPacket()
		events := s.Events(t)
		sink := s.AwaitSink(t, "webhook", "fails", isFailing)
		if sink.Backlog != 5 || !sink.OldestAt.Equal(events[0].CreatedAt) || !strings.Contains(sink.LastError, "500") {
			t.Errorf("got %+v, want a backlog of 5 from %s", sink, events[0].CreatedAt)
		}

		receiver.Answer(http.StatusOK)
		s.wantDelivered(receiver, events)
		s.AwaitSink(t, "webhook", "shows no failure", func(sink client.Sink) bool { return sink.Failures == 0 && sink.LastError == "" })
		deliveries := receiver.Deliveries()
		for i, delivery := range deliveries[1:] {
			if before := deliveries[i]; (delivery.ID == before.ID) != (before.Status != http.StatusOK) {
				t.Errorf("after %s was answered %d came %s", before.ID, before.Status, delivery.ID)
			}
		}

		_, err := s.api.ReplaySink(t.Context(), "webhook", events[0].CreatedAt)
		s.must(err)
		s.wantDelivered(receiver, append(events, events...))
		_, err = s.api.ReplaySink(t.Context(), "rabbitmq", time.Now())
		wantRefusal(t, err, http.StatusNotFound, client.CodeNotFound)
		s.wantInvalid("POST /v1/sinks/webhook/replay", `{}`, "from")
	})
}

func TestSinksThatAreDownDelayNoOtherAndKeepTheirEventsUntilForgotten(t *testing.T) {
	// One broker never answers, and the other hangs up.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Require(t, err)
	t.Cleanup(func() { _ = silent.Close() })
	rude := strings.TrimPrefix(harness.NewReceiver(t).URL, "http://")
	withWebhook(t, []harness.Stack{harness.Embedded}, func(t *testing.T, s *server, receiver *harness.Receiver) {
		s.playPacket()
		s.wantDelivered(receiver, s.Events(t))
		if sink := s.AwaitSink(t, "activemq", "fails", isFailing); sink.Backlog != 4 || strings.Contains(sink.LastError+s.Stderr(), "hunter2") {
			t.Errorf("got %+v, want a backlog of 4 and no password", sink)
		}
		_, err := s.api.ForgetSink(t.Context(), "activemq")
		wantRefusal(t, err, http.StatusConflict, client.CodeWrongState)

		s.Stop()
		s = newServer(t, s.storage, s.storage.Serve(t, append(receiver.Flags(), "--event-retention", "1s")...))
		for _, name := range []string{"activemq", "rabbitmq"} {
			sink := s.AwaitSink(t, name, "is unattended", func(sink client.Sink) bool { return !sink.Attended })
			if kept := s.Events(t); sink.Backlog != 4 || len(kept) != 4 {
				t.Errorf("got %+v, and %d kept events", sink, len(kept))
			}
			_, err := s.api.ForgetSink(t.Context(), name)
			s.must(err)
		}
		s.Restart() // a node prunes as it starts
		testenv.Eventually(t, "the events are pruned", func() bool { return len(s.Events(t)) == 0 })
	}, "--rabbitmq-url", "amqp://ann:hunter2@"+silent.Addr().String(), "--activemq-url", "stomp://ann:hunter2@"+rude)
}

func TestHoldHoldsEventsAndVoidsCursors(t *testing.T) {
	withWebhook(t, []harness.Stack{harness.Embedded}, func(t *testing.T, s *server, receiver *harness.Receiver) {
		before, err := s.api.Events(t.Context(), time.Time{}, client.Page{})
		s.must(err)
		receiver.Answer(http.StatusInternalServerError)
		s.playPacket()
		s.Events(t)
		s.Stop()
		if hold := s.storage.Command("hold").Run(t); hold.ExitCode() != 0 {
			t.Fatal(hold.Output())
		}
		receiver.Answer(http.StatusOK)
		s.Restart()

		s.AwaitSink(t, "webhook", "has a backlog", func(sink client.Sink) bool { return sink.Attended && sink.Backlog >= 4 })
		_, err = s.api.Events(t.Context(), time.Time{}, client.Page{})
		wantRefusal(t, err, http.StatusServiceUnavailable, client.CodeUnavailable)
		// Without a hold, a sink is served ten times a second.
		if testenv.Within(time.Second, func() bool { return len(receiver.Accepted()) > 0 }) {
			t.Errorf("during the hold, the webhook got %+v", receiver.Accepted())
		}

		s.wantStatus(s.raw("PUT /v1/settings", `{"held":false}`), http.StatusOK)
		s.wantDelivered(receiver, s.Events(t))
		_, err = s.api.Events(t.Context(), time.Time{}, client.Page{Cursor: before.ResumeCursor})
		wantRefusal(t, err, http.StatusConflict, client.CodeWrongState)
	})
}

func TestTwoNodesShareASinkAndOneTakesOver(t *testing.T) {
	withWebhook(t, harness.RedisStacks, func(t *testing.T, first *server, receiver *harness.Receiver) {
		first.AwaitSink(t, "webhook", "is attended", func(sink client.Sink) bool { return sink.Attended })
		second := first.nodes()[1]
		for range 3 {
			first.playPacket()
			second.playPacket()
		}
		first.wantDelivered(receiver, second.Events(t))

		first.Kill()
		second.playPacket()
		second.wantDelivered(receiver, second.Events(t))
	})
}

func TestWebhookThatIsTooSlowGetsSmallerBatchesUntilItRecovers(t *testing.T) {
	t.Parallel()
	const claims = 3000
	var mu sync.Mutex
	var batches []int
	// At 25 ms an event, this consumer cannot finish over 800 in time. It is quick once it has finished a batch.
	slow := true
	consumer := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		var delivery harness.Delivery
		if err := json.UnmarshalRead(request.Body, &delivery); err != nil {
			t.Error(err)
		}
		mu.Lock()
		defer mu.Unlock()
		batches = append(batches, len(delivery.Events))
		if slow && len(delivery.Events) > 800 {
			<-request.Context().Done()
			return
		}
		slow = false
	}))
	t.Cleanup(consumer.Close)
	storage := harness.Embedded.New(t)
	s := newServer(t, storage, storage.Serve(t))
	p, crowd := s.sendExternal(client.SendRequest{SenderID: "ann", Amount: claims, Count: claims}), users(claims)
	for part := range slices.Chunk(crowd, 1000) {
		s.grabBatch(p.ID, part)
	}
	s.Events(t)
	s.Stop()

	node := storage.Serve(t, "--webhook-url", consumer.URL, "--webhook-secret", "whsec_c2xvdyBjb25zdW1lcg==")
	node.AwaitDelivered(t, "webhook")

	mu.Lock()
	defer mu.Unlock()
	// The second 500 is the rest of the events that had been read.
	if want := []int{1000, 500, 500, 1000, 1000, 2}; !slices.Equal(batches, want) {
		t.Errorf("got batches of %v, want %v", batches, want)
	}
}
