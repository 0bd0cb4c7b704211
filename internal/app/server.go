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

	"hongbao/internal/clock"
	"hongbao/internal/httpapi"
)

const drainTimeout = 20 * time.Second

// Server is a running node.
type Server struct {
	// URL is where it can be reached from this machine.
	URL string
	// APIKey is the first key, and APIKeyPath its file if it was not given.
	APIKey, APIKeyPath string
	// SetUpLink is empty once the console has an operator.
	SetUpLink string

	config Config
	parsed
	log    *slog.Logger
	clock  clock.Clock
	stores stores
	failed chan error
	stops  []func() error // run in reverse
}

// Start opens the stores and begins to serve.
func Start(ctx context.Context, config Config, version string, log *slog.Logger) (*Server, error) {
	limitMemory(log)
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

// fail makes Wait stop the server. The first cause counts.
func (s *Server) fail(cause error) {
	select {
	case s.failed <- cause:
	default:
	}
}

func (s *Server) onStop(stop func()) {
	s.stops = append(s.stops, func() error { stop(); return nil })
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
	var plainTCP net.ListenConfig
	plainTCP.SetMultipathTCP(false) // or connections would not inherit the bound on unsent bytes
	listener, err := plainTCP.Listen(ctx, "tcp", s.config.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	address, _ := listener.Addr().(*net.TCPAddr)
	if s.URL = "http://" + address.String(); address.IP.IsUnspecified() {
		s.URL = fmt.Sprintf("http://127.0.0.1:%d", address.Port)
	}
	tcp, _ := listener.(*net.TCPListener)
	go func() { s.fail(api.Serve(tcp)) }()
	s.stops = append(s.stops, func() error {
		api.Drain()
		time.Sleep(s.config.DrainDelay)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
		defer cancel()
		defer func() { _ = listener.Close() }() // in case serving had not begun
		return api.Shutdown(ctx)
	})
	s.log.Info("serving", "address", address.String(), "version", api.Version)
	return nil
}
