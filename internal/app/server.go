package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"sync"
	"time"

	"hongbao/internal/auth"
	"hongbao/internal/grab"
	"hongbao/internal/httpapi"
	"hongbao/internal/journal"
	"hongbao/internal/ledger"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/pool"
	"hongbao/internal/pool/memory"
	"hongbao/internal/pool/redis"
	"hongbao/internal/service"
	"hongbao/internal/settle"
	"hongbao/internal/sqldb"
)

const (
	drainTimeout = 20 * time.Second
	// lastSettlement bounds settling at shutdown. What is left stays in the journal for the next start.
	lastSettlement = 5 * time.Second
)

// Server is a running node.
type Server struct {
	// URL is where it can be reached from this machine.
	URL string
	// APIKey is the first key, and APIKeyPath its file if it was not given.
	APIKey, APIKeyPath string

	config Config
	log    *slog.Logger
	failed chan error
	stops  []func() error // run in reverse
}

// Start opens the stores and begins to serve.
func Start(ctx context.Context, config Config, version string, log *slog.Logger) (*Server, error) {
	s := &Server{config: config, log: log, failed: make(chan error, 1)}
	if err := s.start(ctx, version); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

// Wait serves until the context ends, and then drains.
func (s *Server) Wait(ctx context.Context) (err error) {
	select {
	case <-ctx.Done():
	case err = <-s.failed:
	}
	s.log.Info("draining")
	return errors.Join(err, s.Stop())
}

// Stop finishes the requests under way, and closes everything.
func (s *Server) Stop() (err error) {
	for _, stop := range slices.Backward(s.stops) {
		err = errors.Join(err, stop())
	}
	s.stops = nil
	return err
}

func (s *Server) onStop(stop func()) {
	s.stops = append(s.stops, func() error { stop(); return nil })
}

func (s *Server) start(ctx context.Context, version string) error {
	currencies, err := money.ParseCurrencies(trimmed(s.config.Currencies))
	if err != nil {
		return fmt.Errorf("--currencies: %w", err)
	}
	if s.config.MaxBacklog < 1 {
		return errors.New("--max-backlog: must be at least 1")
	}
	unlock, err := s.config.lockDataDir()
	if err != nil {
		return err
	}
	s.stops = append(s.stops, unlock)
	authenticator, err := s.newAuthenticator()
	if err != nil {
		return err
	}
	d, err := s.config.open(ctx, (*sqldb.DB).Migrate)
	if err != nil {
		return err
	}
	s.stops = append(s.stops, d.close)
	pools, err := s.openPools(ctx)
	if err != nil {
		return err
	}
	if err := s.startProfiler(ctx); err != nil {
		return err
	}
	return s.listen(ctx, httpapi.New(httpapi.Config{
		Service: s.startService(d, pools, currencies), Auth: authenticator, Log: s.log, Version: version, Ready: d.journal.Ping,
	}))
}

func (s *Server) newAuthenticator() (*auth.Authenticator, error) {
	keys, keyPath, err := s.config.secrets(s.config.APIKey, APIKeyFile)
	if err != nil {
		return nil, err
	}
	secrets, _, err := s.config.secrets(s.config.TokenSecret, tokenSecretFile)
	if err != nil {
		return nil, err
	}
	const soundBytes = 32
	if slices.ContainsFunc(slices.Concat(keys, secrets), func(secret string) bool { return len(secret) < soundBytes }) {
		s.log.Warn("an API key or token secret is shorter than 32 characters, and may be guessed")
	}
	s.APIKey, s.APIKeyPath = keys[0], keyPath
	return auth.New(keys, secrets, time.Now), nil
}

func (s *Server) openPools(ctx context.Context) (pool.Store, error) {
	if s.config.RedisURL == "" {
		return memory.New(), nil
	}
	client, err := redis.Connect(s.config.RedisURL)
	if err != nil {
		return nil, err
	}
	s.onStop(client.Close)
	pools := redis.New(client, "hongbao:")
	return pools, pools.Check(ctx)
}

func (s *Server) startService(d databases, pools pool.Store, currencies money.Currencies) *service.Service {
	books, wins := ledger.New(d.ledger, time.Now), journal.New(d.journal)
	var engine *grab.Engine
	keeper := memoryKeeper{databases: d}
	settler := settle.New(wins, books, settle.Config{
		Log: s.log, MaxBacklog: s.config.MaxBacklog,
		Ended: func(status packet.Status) {
			engine.Retire(status)
			if status.ClaimedCount >= largePoolHolders {
				keeper.freed.Store(true)
			}
		},
	})
	engine = grab.New(grab.Config{
		Pools: pools, Journal: wins, Ledger: books, Log: s.log, Now: time.Now, Overfull: settler.Overfull, Alone: s.config.RedisURL == "",
	})
	s.onStop(engine.Close)
	s.background(settler.Run, settler.Sweep, keeper.run)
	s.onStop(func() {
		ctx, cancel := context.WithTimeout(context.Background(), lastSettlement)
		defer cancel()
		for behind := true; behind && ctx.Err() == nil; {
			behind = settler.CatchUp(ctx)
		}
	})
	useCases := service.New(service.Config{Ledger: books, Settler: settler, Engine: engine, Currencies: currencies, Now: time.Now})
	s.onStop(useCases.Close)
	return useCases
}

// background runs loops until the server stops.
func (s *Server) background(loops ...func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for _, loop := range loops {
		running.Go(func() { loop(ctx) })
	}
	s.onStop(func() { cancel(); running.Wait() })
}

func (s *Server) listen(ctx context.Context, api *httpapi.Server) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.config.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	address, _ := listener.Addr().(*net.TCPAddr)
	if s.URL = "http://" + address.String(); address.IP.IsUnspecified() {
		s.URL = fmt.Sprintf("http://127.0.0.1:%d", address.Port)
	}
	go func() { s.failed <- api.Serve(listener) }()
	s.stops = append(s.stops, func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
		defer cancel()
		defer func() { _ = listener.Close() }() // in case serving had not begun
		return api.Shutdown(ctx)
	})
	s.log.Info("serving", "address", address.String(), "version", api.Version)
	return nil
}
