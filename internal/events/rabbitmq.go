package events

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"hongbao/internal/packet"
)

// RabbitMQ publishes persistent messages to a topic exchange, and waits for their confirms.
type RabbitMQ struct {
	url, exchange, queue string

	connection *amqp.Connection
	channel    *amqp.Channel
	returns    chan amqp.Return
}

// NewRabbitMQ takes amqp://user:password@host:port/vhost, with the optional parameters exchange and queue.
// It declares those that do not exist, and no queue if that is empty.
func NewRabbitMQ(address string) (*RabbitMQ, error) {
	u, err := url.Parse(address)
	if _, uriErr := amqp.ParseURI(address); err != nil || uriErr != nil {
		return nil, errors.New("--rabbitmq-url: must look like amqp://user:password@host:5672/vhost, with special characters percent-encoded")
	}
	r := &RabbitMQ{url: address, exchange: cmp.Or(u.Query().Get("exchange"), defaultDestination), queue: defaultDestination}
	if u.Query().Has("queue") {
		r.queue = u.Query().Get("queue")
	}
	return r, nil
}

// Send implements Sink.
func (r *RabbitMQ) Send(ctx context.Context, messages []Message) (_ int, err error) {
	fresh := r.connection == nil || r.channel.IsClosed()
	if fresh {
		r.Close()
		if r.connection, err = amqp.DialConfig(r.url, amqp.Config{Dial: amqp.DefaultDial(dialTimeout)}); err != nil {
			r.connection = nil
			return 0, withoutURL(err)
		}
	}
	// A broker that is short of memory or disk blocks its publishers without a word.
	connection := r.connection
	defer context.AfterFunc(ctx, func() { _ = connection.CloseDeadline(time.Now()) })()
	if fresh {
		if err := r.declare(); err != nil {
			return 0, err
		}
	}
	return r.publish(ctx, messages)
}

func (r *RabbitMQ) declare() error {
	if err := r.openChannel(); err != nil {
		return err
	}
	err := r.channel.ExchangeDeclare(r.exchange, amqp.ExchangeTopic, true, false, false, false, nil)
	if existsWithArguments(err) {
		err = r.openChannel()
	}
	if err != nil || r.queue == "" {
		return err
	}
	_, err = r.channel.QueueDeclare(r.queue, true, false, false, false, nil)
	if existsWithArguments(err) {
		err = r.openChannel()
	}
	if err != nil {
		return err
	}
	return r.channel.QueueBind(r.queue, "#", r.exchange, false, nil)
}

// existsWithArguments reports whether a declaration failed, and closed its channel, only over optional arguments
// such as a quorum queue's. A passive declaration would also accept a queue that is not durable.
func existsWithArguments(err error) bool {
	failure, ok := errors.AsType[*amqp.Error](err)
	return ok && failure.Code == amqp.PreconditionFailed &&
		(strings.Contains(failure.Reason, "arg 'x-") || strings.Contains(failure.Reason, "arg 'alternate-exchange'"))
}

func (r *RabbitMQ) openChannel() (err error) {
	if r.channel, err = r.connection.Channel(); err != nil {
		return err
	}
	r.returns = r.channel.NotifyReturn(make(chan amqp.Return, batchEvents))
	return r.channel.Confirm(false)
}

// mustBeRouted is true of the types that every set of bindings has had to route from the start.
// Later types may be unknown to whoever made the bindings, and must not hold up their payouts.
func mustBeRouted(kind packet.EventType) bool { return kind <= packet.PacketFrozen }

// publish returns how many of the first messages are in a queue.
func (r *RabbitMQ) publish(ctx context.Context, messages []Message) (_ int, err error) {
	confirms := make([]*amqp.DeferredConfirmation, len(messages))
	for i, m := range messages {
		key, mandatory := m.Type.String(), mustBeRouted(m.Type)
		body := amqp.Publishing{
			MessageId: m.ID(), Type: key, ContentType: "application/json", DeliveryMode: amqp.Persistent, Body: m.JSON,
		}
		confirms[i], err = r.channel.PublishWithDeferredConfirmWithContext(ctx, r.exchange, key, mandatory, false, body)
		if err != nil {
			return 0, err
		}
	}
	for _, confirm := range confirms {
		if _, err := confirm.WaitContext(ctx); err != nil {
			return 0, err
		}
	}
	// RabbitMQ also confirms what it could not route, but returns it first.
	returned := r.returnedIDs()
	for i, m := range messages {
		switch {
		case returned[m.ID()]:
			return i, fmt.Errorf("%w: no queue is bound to exchange %s for %s", errRefused, r.exchange, m.Type)
		case confirms[i].Acked():
		case r.channel.IsClosed():
			return i, errors.New("RabbitMQ closed the channel before it confirmed a message")
		default:
			return i, fmt.Errorf("%w: RabbitMQ rejected it, as it does when a queue is full", errRefused)
		}
	}
	return len(messages), nil
}

func (r *RabbitMQ) returnedIDs() map[string]bool {
	ids := map[string]bool{}
	for range len(r.returns) {
		ids[(<-r.returns).MessageId] = true
	}
	return ids
}

// Close implements Sink.
func (r *RabbitMQ) Close() {
	if r.connection != nil {
		_ = r.connection.CloseDeadline(time.Now().Add(time.Second))
		r.connection = nil
	}
}
