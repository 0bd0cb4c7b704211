package redis

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"
)

// reconnectPause spares a connection that has only just replaced another.
const reconnectPause = 500 * time.Millisecond

type dialFunc = func(ctx context.Context, address string, dialer *net.Dialer, config *tls.Config) (net.Conn, error)

// dialTCP accepts a certificate for the host in the URL, or else for the host dialled.
// Behind Sentinel or in a Cluster, the servers may share one certificate or each have their own.
func dialTCP(ctx context.Context, address string, dialer *net.Dialer, config *tls.Config) (net.Conn, error) {
	if config == nil {
		return dialer.DialContext(ctx, "tcp", address)
	}
	secure := tls.Dialer{NetDialer: dialer, Config: config}
	conn, err := secure.DialContext(ctx, "tcp", address)
	if _, otherHost := errors.AsType[x509.HostnameError](err); !otherHost {
		return conn, err
	}
	secure.Config = config.Clone()
	secure.Config.ServerName = "" // taken from the address
	return secure.DialContext(ctx, "tcp", address)
}

// redialer is a client that can hang up. Left alone, a client of a single address stays with
// a master that has become a replica, although the address leads to the new one.
type redialer struct {
	rueidis.Client
	latest atomic.Pointer[line]
}

type line struct {
	net.Conn
	openedAt time.Time
}

func (r *redialer) remembering(dial dialFunc) dialFunc {
	return func(ctx context.Context, address string, dialer *net.Dialer, config *tls.Config) (net.Conn, error) {
		conn, err := dial(ctx, address, dialer, config)
		if err == nil {
			r.latest.Store(&line{conn, time.Now()})
		}
		return conn, err
	}
}

// leaveReplica hangs up if err came from a replica. Sentinel and Cluster clients find their masters by themselves.
func (s *Store) leaveReplica(ctx context.Context, err error) {
	client, ok := s.client.(*redialer)
	if err == nil || !ok || !fromReplica(err) || client.Mode() != rueidis.ClientModeStandalone {
		return
	}
	current := client.latest.Load()
	if time.Since(current.openedAt) > reconnectPause {
		_ = current.Close()
		_ = client.Do(ctx, client.B().Ping().Build()) // the client dials again only after a call has failed
	}
}

func fromReplica(err error) bool {
	return refusedWith(err, "READONLY") || refusedWith(err, "MASTERDOWN")
}

func refusedWith(err error, code string) bool {
	refusal, ok := errors.AsType[*rueidis.RedisError](err)
	return ok && strings.HasPrefix(refusal.Error(), code+" ")
}
