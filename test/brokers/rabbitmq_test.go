package brokers

import (
	"strings"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

func TestUnroutableMessageWaitsUntilAQueueIsBound(t *testing.T) {
	t.Parallel()
	rabbit := testenv.NewRabbitMQ(t)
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

func sendGreeting(t *testing.T, node *harness.Node) client.Packet {
	t.Helper()
	p, err := node.Client().Send(t.Context(), client.SendRequest{
		SenderID: "ann", Amount: 88, Count: 1, Funding: client.FundingExternal, Metadata: []byte(metadata),
	})
	testenv.Require(t, err)
	return p
}
