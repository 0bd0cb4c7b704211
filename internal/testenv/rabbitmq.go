package testenv

import (
	"os"
	"testing"
)

// RabbitMQ is a stock RabbitMQ with an epmd of its own.
type RabbitMQ struct{ *server }

// NewRabbitMQ starts a RabbitMQ for this test alone.
func NewRabbitMQ(t testing.TB) *RabbitMQ {
	t.Helper()
	// The rabbitmq-server on Debian's PATH is a wrapper that runs the system's node.
	program, err := findProgram("HONGBAO_TEST_RABBITMQ", "/usr/lib/rabbitmq/bin/rabbitmq-server")
	Require(t, err)
	s, err := newServer(program)
	Require(t, err)
	epmdPort := startEPMD(t)
	t.Cleanup(s.Stop)
	distributionPort, err := FreePort()
	Require(t, err)

	config := "listeners.tcp.1 = " + s.Addr() + "\nlog.console = true\nlog.file = false\n"
	Require(t, os.WriteFile(s.path("rabbitmq.conf"), []byte(config), 0o600))
	s.readyLine = "Server startup complete"
	s.env = []string{
		"HOME=" + s.dir, "NOTIFY_SOCKET=",
		"RUNNING_UNDER_SYSTEMD=true", // the script then becomes the broker, so that Kill reaches it
		"ERL_EPMD_PORT=" + epmdPort, "ERL_AFLAGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
		"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=+sbwt none +sbwtdcpu none +sbwtdio none", // no spinning while idle
		"RABBITMQ_NODENAME=hongbao@localhost", "RABBITMQ_DIST_PORT=" + distributionPort,
		"RABBITMQ_CONF_ENV_FILE=" + s.path("env.conf"), "RABBITMQ_CONFIG_FILE=" + s.path("rabbitmq.conf"),
		"RABBITMQ_ADVANCED_CONFIG_FILE=" + s.path("advanced.config"), "RABBITMQ_ENABLED_PLUGINS_FILE=" + s.path("plugins"),
		"RABBITMQ_MNESIA_BASE=" + s.path("data"), "RABBITMQ_LOG_BASE=" + s.dir, "RABBITMQ_LOGS=-",
	}
	Require(t, s.Restart())
	return &RabbitMQ{s}
}

// startEPMD starts Erlang's port mapper. Left to itself, Erlang starts one that listens everywhere and never ends.
func startEPMD(t testing.TB) (port string) {
	t.Helper()
	program, err := findProgram("HONGBAO_TEST_EPMD", "epmd")
	Require(t, err)
	s, err := newServer(program)
	Require(t, err)
	t.Cleanup(s.Stop)
	s.args, s.readyLine = []string{"-d", "-d", "-address", "127.0.0.1", "-port", s.port}, "entering the main select() loop"
	Require(t, s.Restart())
	return s.port
}

// URL is the broker's amqp:// address.
func (r *RabbitMQ) URL() string { return "amqp://guest:guest@" + r.Addr() + "/" }
