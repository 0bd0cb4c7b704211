package testenv

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// replicationArgs spare a new replica the five seconds that a master waits for more of them.
var replicationArgs = []string{"--repl-diskless-sync-delay", "0", "--repl-ping-replica-period", "1"}

// Do sends one command, on a connection of its own.
func (r *Redis) Do(command ...any) (any, error) {
	client := redis.NewClient(&redis.Options{
		Addr: r.Addr(), Protocol: 2, MaxRetries: -1, DialerRetries: 1, DialerRetryTimeout: time.Millisecond,
		DisableIdentity: true, ReadTimeout: Patience,
	})
	defer client.Close()
	return client.Do(context.Background(), command...).Result()
}

// Text is the reply to a command that answers with a string. It is empty after any error.
func (r *Redis) Text(command ...any) string {
	reply, _ := r.Do(command...)
	text, _ := reply.(string)
	return text
}

// Info is one field of INFO. It is empty if the server does not answer.
func (r *Redis) Info(field string) string {
	_, rest, _ := strings.Cut(r.Text("INFO"), "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

// Port is the port of Addr.
func (r *Redis) Port() string { return r.port }

// Follows reports whether r is a replica of master, with its link up.
func (r *Redis) Follows(master *Redis) bool {
	info := r.Text("INFO", "replication")
	return strings.Contains(info, "master_port:"+master.port+"\r") && strings.Contains(info, "master_link_status:up")
}

func newReplicable(t testing.TB, args ...[]string) *Redis {
	t.Helper()
	return NewRedis(t, slices.Concat(replicationArgs, slices.Concat(args...))...)
}

func (r *Redis) must(t testing.TB, command ...any) {
	t.Helper()
	_, err := r.Do(command...)
	Require(t, err)
}
