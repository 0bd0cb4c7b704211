package brokers

import (
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

// The cases share a broker, which is slow to start.
func TestRabbitMQ(t *testing.T) {
	t.Parallel()
	rabbit := testenv.NewRabbitMQ(t)
	for name, test := range map[string]func(*testing.T, *testenv.RabbitMQ){
		"UnroutableMessageWaitsUntilAQueueIsBound": unroutableMessageWaitsUntilAQueueIsBound,
		"FullQueueIsFedAsItDrains":                 fullQueueIsFedAsItDrains,
		"ExistingQuorumQueueAndExchangeAreUsed":    existingQuorumQueueAndExchangeAreUsed,
		"QueueThatARestartWouldEmptyIsRefused":     queueThatARestartWouldEmptyIsRefused,
	} {
		t.Run(name, func(t *testing.T) { test(t, rabbit) })
	}
}

func unroutableMessageWaitsUntilAQueueIsBound(t *testing.T, rabbit *testenv.RabbitMQ) {
	node := harness.Embedded.New(t).Serve(t, "--rabbitmq-url", rabbit.URL()+"?exchange=money&queue=")
	sendGreeting(t, node)

	sink := node.AwaitSink(t, "rabbitmq", "finds no queue", func(sink client.Sink) bool { return strings.Contains(sink.LastError, "no queue is bound") })
	if sink.Backlog != 1 {
		t.Errorf("got %+v, want a backlog of 1", sink)
	}

	channel := openChannel(t, rabbit)
	_, err := channel.QueueDeclare("payouts", true, false, false, false, nil)
	testenv.Require(t, err)
	testenv.Require(t, channel.QueueBind("payouts", "packet.*", "money", false, nil))
	node.AwaitDelivered(t, "rabbitmq")
	wantSameEvents(t, "RabbitMQ", drainRabbitMQ(t, rabbit, "payouts"), node.Events(t))
}

func fullQueueIsFedAsItDrains(t *testing.T, rabbit *testenv.RabbitMQ) {
	const room = 200
	channel := openChannel(t, rabbit)
	bounded := amqp.Table{"x-max-length": room, "x-overflow": "reject-publish"}
	_, err := channel.QueueDeclare("bounded", true, false, false, false, bounded)
	testenv.Require(t, err)
	testenv.Require(t, channel.ExchangeDeclare("bounded", amqp.ExchangeTopic, true, false, false, false, nil))
	testenv.Require(t, channel.QueueBind("bounded", "#", "bounded", false, nil))
	storage := harness.Embedded.New(t)
	node := storage.Serve(t)
	p, err := node.Client().Send(t.Context(), client.SendRequest{
		SenderID: "ann", Amount: claimsPerPacket, Count: claimsPerPacket,
		Funding: client.FundingExternal, Metadata: []byte(metadata),
	})
	testenv.Require(t, err)
	crowd := &chat{api: node.Client(), wins: map[string]client.Result{}}
	testenv.Require(t, crowd.grab(t.Context(), p.ID))
	want := node.Events(t)
	node.Stop()

	node = storage.Serve(t, "--rabbitmq-url", rabbit.URL()+"?exchange=bounded&queue=")
	node.AwaitSink(t, "rabbitmq", "has filled the queue", func(sink client.Sink) bool {
		return sink.Failures > 0 && sink.Backlog == int64(len(want)-room)
	})
	var got []client.Event
	for seen := map[string]bool{}; len(seen) < len(want); time.Sleep(time.Millisecond) {
		var message amqp.Delivery
		testenv.Eventually(t, "the queue has a message", func() (found bool) {
			message, found, err = channel.Get("bounded", true)
			testenv.Require(t, err)
			return found
		})
		got = append(got, decode(t, message.Body))
		seen[message.MessageId] = true
		if len(got) > 2*len(want) {
			t.Fatalf("%d messages brought only %d of %d events", len(got), len(seen), len(want))
		}
	}
	wantSameEvents(t, "RabbitMQ", got, want)
}

func existingQuorumQueueAndExchangeAreUsed(t *testing.T, rabbit *testenv.RabbitMQ) {
	channel := openChannel(t, rabbit)
	_, err := channel.QueueDeclare(queue, true, false, false, false, amqp.Table{"x-queue-type": "quorum"})
	testenv.Require(t, err)
	alternate := amqp.Table{"alternate-exchange": "amq.fanout"}
	testenv.Require(t, channel.ExchangeDeclare(queue, amqp.ExchangeTopic, true, false, false, false, alternate))
	node := harness.Embedded.New(t).Serve(t, "--rabbitmq-url", rabbit.URL())
	sendGreeting(t, node)

	node.AwaitDelivered(t, "rabbitmq")

	message, found, err := channel.Get(queue, true)
	if err != nil || !found {
		t.Fatalf("the queue has no message (%v)", err)
	}
	wantSameEvents(t, "RabbitMQ", []client.Event{decode(t, message.Body)}, node.Events(t))
}

func queueThatARestartWouldEmptyIsRefused(t *testing.T, rabbit *testenv.RabbitMQ) {
	const durable = false
	bounded := amqp.Table{"x-max-length": 9}
	_, err := openChannel(t, rabbit).QueueDeclare("fleeting", durable, false, false, false, bounded)
	testenv.Require(t, err)
	node := harness.Embedded.New(t).Serve(t, "--rabbitmq-url", rabbit.URL()+"?exchange=fleeting&queue=fleeting")
	sendGreeting(t, node)

	node.AwaitSink(t, "rabbitmq", "names the cause", func(sink client.Sink) bool {
		return sink.Backlog == 1 && strings.Contains(sink.LastError, "durable")
	})
}

func sendGreeting(t *testing.T, node *harness.Node) client.Packet {
	t.Helper()
	p, err := node.Client().Send(t.Context(), client.SendRequest{
		SenderID: "ann", Amount: 88, Count: 1, Funding: client.FundingExternal, Metadata: []byte(metadata),
	})
	testenv.Require(t, err)
	return p
}
