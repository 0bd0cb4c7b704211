package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"hongbao/internal/events"
	"hongbao/internal/service"
)

// Sinks says where events go.
type Sinks struct {
	WebhookURL     string        `secret:"" placeholder:"URL" help:"Post events to this URL."`
	WebhookSecret  []string      `secret:"" placeholder:"SECRET" help:"whsec_ secrets that sign the webhook; all of them sign."`
	RabbitMQURL    string        `name:"rabbitmq-url" secret:"" placeholder:"URL" help:"Publish events to amqp://user:password@host:5672/vhost."`
	ActiveMQURL    string        `name:"activemq-url" secret:"" placeholder:"URL" help:"Send events to stomp://user:password@host:61613/queue-name."`
	EventRetention time.Duration `default:"168h" help:"How long events are kept. Those that a sink lacks are kept until it has them."`
}

// openSinks makes the sinks without connecting, so that a broker that is down does not stop the server.
func (c Sinks) openSinks() (map[string]events.Sink, error) {
	sinks := map[string]events.Sink{}
	var webhookErr, rabbitErr, activeErr, retentionErr error
	if c.WebhookURL != "" {
		sinks["webhook"], webhookErr = events.NewWebhook(c.WebhookURL, trimmed(c.WebhookSecret))
	}
	if c.RabbitMQURL != "" {
		sinks["rabbitmq"], rabbitErr = events.NewRabbitMQ(c.RabbitMQURL)
	}
	if c.ActiveMQURL != "" {
		sinks["activemq"], activeErr = events.NewActiveMQ(c.ActiveMQURL)
	}
	if c.EventRetention < time.Second {
		retentionErr = errors.New("--event-retention: must be at least 1s")
	}
	return sinks, errors.Join(webhookErr, rabbitErr, activeErr, retentionErr)
}

func (s *Server) startEvents(ctx context.Context, useCases *service.Service) error {
	held := func() bool { return *useCases.Settings.Rules().Held }
	for name, sink := range s.sinks {
		if err := useCases.Ledger.Outbox.AddSink(ctx, name); err != nil {
			return fmt.Errorf("note the %s sink: %w", name, err)
		}
		s.background((&events.Relay{Name: name, Sink: sink, Ledger: useCases.Ledger, Log: s.log, Held: held}).Run)
	}
	s.background(func(ctx context.Context) {
		events.Tend(ctx, useCases.Ledger.Outbox, s.config.EventRetention, s.clock.Now, s.log)
	})
	return nil
}
