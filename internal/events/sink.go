package events

import (
	"context"
	"errors"
	"net/url"
	"time"
)

// defaultDestination names the exchange and the queue on RabbitMQ, and the queue on ActiveMQ.
const defaultDestination = "hongbao.events"

const dialTimeout = 5 * time.Second

// errRefused means that a destination which is up would not take one of the messages, for instance as it is full.
var errRefused = errors.New("an event was refused")

// Sink is a destination of events.
type Sink interface {
	// Send delivers the first of the messages, at least one unless it fails, and returns how many the
	// destination has made its own. Those count even if it fails, and the next call starts after them.
	Send(ctx context.Context, messages []Message) (int, error)
	// Close drops any connection. A later Send makes a new one.
	Close()
}

// withoutURL drops the URL from an error, since it may hold a password or a token.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
