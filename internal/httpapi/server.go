// Package httpapi is the HTTP interface: routes, their JSON, errors and the OpenAPI document.
package httpapi

import (
	"context"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/gofiber/fiber/v3"
	"github.com/valyala/fasthttp"

	"hongbao/internal/auth"
	"hongbao/internal/service"
)

const (
	// Only the API key may send more than smallBodyBytes, so that strangers cannot fill the memory.
	smallBodyBytes = 64 << 10
	largeBodyBytes = 4 << 20
	headerBytes    = 8 << 10

	readTimeout    = 10 * time.Second
	writeTimeout   = 10 * time.Second
	idleTimeout    = 75 * time.Second // longer than a proxy's usual 60, so that the proxy hangs up first
	requestTimeout = 15 * time.Second
)

// Config is what the API works with.
type Config struct {
	Service *service.Service
	Auth    *auth.Authenticator
	Log     *slog.Logger
	Version string
	// Ready returns why this node should get no traffic, or nil.
	Ready func(context.Context) error
}

// Server serves the API.
type Server struct {
	Config
	app      *fiber.App
	draining atomic.Bool
}

// New sets up the routes.
func New(config Config) *Server {
	s := &Server{Config: config}
	s.app = fiber.New(fiber.Config{
		CaseSensitive:                true,
		DisableFlashMessages:         true,
		DisablePreParseMultipartForm: true,
		BodyLimit:                    smallBodyBytes,
		ReadBufferSize:               headerBytes,
		ReadTimeout:                  readTimeout,
		WriteTimeout:                 writeTimeout,
		IdleTimeout:                  idleTimeout,
		ErrorHandler:                 s.answerError,
	})
	s.app.Server().HeaderReceived = s.limitBody
	s.app.Server().CloseOnShutdown = true
	for _, r := range s.routes() {
		s.app.Add([]string{r.method}, r.fiberPath(), s.handler(r))
	}
	return s
}

func (s *Server) routes() []route {
	var routes []route
	for _, group := range [][]route{s.grabRoutes(), s.packetRoutes(), s.walletRoutes(), s.tokenRoutes(), s.nodeRoutes()} {
		routes = append(routes, group...)
	}
	return routes
}

func (s *Server) limitBody(header *fasthttp.RequestHeader) (limits fasthttp.RequestConfig) {
	if length := header.ContentLength(); (length < 0 || length > smallBodyBytes) && s.Auth.IsKey(bearer(header)) {
		limits.MaxRequestBodySize = largeBodyBytes
	}
	return limits
}

// Serve answers requests until Shutdown.
func (s *Server) Serve(listener net.Listener) error {
	return s.app.Listener(lazyListener{listener}, fiber.ListenConfig{DisableStartupMessage: true})
}

// Shutdown stops accepting requests, and waits for those under way.
func (s *Server) Shutdown(ctx context.Context) error {
	s.draining.Store(true)
	return s.app.ShutdownWithContext(ctx)
}
