// Package brokers tests the delivery of events to real RabbitMQ and ActiveMQ brokers.
package brokers

import (
	"testing"

	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

func TestMain(m *testing.M) {
	harness.FullSpeed = true
	testenv.Main(m)
}

const (
	queue    = "hongbao.events"
	greeting = "恭喜发财 🧧👨‍👩‍👧"
	metadata = `{"note":"` + greeting + `","chat":9223372036854775807}`
)
