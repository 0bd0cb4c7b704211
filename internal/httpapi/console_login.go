package httpapi

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/gofiber/fiber/v3"

	"hongbao/internal/limit"
	"hongbao/internal/money"
	"hongbao/internal/operator"
	"hongbao/internal/problem"
)

type credentials struct {
	Name     string `json:"name"`
	Password string `json:"password"`
	Link     string `json:"link"` // the token of a set-up link
}

// consoleSession is what the console needs to start. Signed out, it is empty.
type consoleSession struct {
	Operator   string           `json:"operator,omitzero"`
	Senders    []string         `json:"senders,omitzero"`
	Currencies money.Currencies `json:"currencies,omitzero"`
	TimeZone   string           `json:"time_zone,omitzero"`
	Version    string           `json:"version,omitzero"`
	ServerTime time.Time        `json:"server_time,omitzero"`
}

func (s *Server) loginRoutes() []route {
	return []route{
		endpoint(route{method: http.MethodGet, path: "/session", access: signingIn, id: "getSession"}, s.getSession),
		endpoint(route{method: http.MethodPost, path: "/setup", access: signingIn, id: "setUp"}, s.setUp),
		endpoint(route{method: http.MethodPost, path: "/login", access: signingIn, id: "signIn"}, s.signIn),
		endpoint(route{method: http.MethodPost, path: "/logout", id: "signOut"}, s.signOut),
	}
}

func (s *Server) sessionOf(name string) consoleSession {
	return consoleSession{
		Operator: name, Senders: s.ConsoleSenders, Currencies: s.Service.Currencies,
		TimeZone: s.Service.Zone.String(), Version: s.Version, ServerTime: shown(s.Service.Now()),
	}
}

func (s *Server) getSession(ctx context.Context, c call, _ *none) (consoleSession, error) {
	name, err := s.Desk.Operator(ctx, c.Cookies(loginCookie))
	if problem.Is(err, problem.Unauthorized) {
		return consoleSession{}, nil
	}
	return s.sessionOf(name), err
}

func (s *Server) setUp(ctx context.Context, c call, in *credentials) (consoleSession, error) {
	c.operator = operator.Name(in.Name)
	login, err := s.Desk.SetUp(ctx, in.Link, c.operator, in.Password)
	return s.welcome(c, login, "set password", err)
}

func (s *Server) signIn(ctx context.Context, c call, in *credentials) (consoleSession, error) {
	c.operator = operator.Name(in.Name)
	login, err := s.Desk.SignIn(ctx, limit.AddressKey(s.clientAddress(c)), c.operator, in.Password)
	if problem.Is(err, problem.Unauthorized) {
		s.Log.Warn("a sign-in to the console failed", "address", s.clientAddress(c))
	} else if problem.Is(err, problem.RateLimited) {
		c.retryAfter(time.Minute)
	}
	return s.welcome(c, login, "sign in", err)
}

func (s *Server) welcome(c call, login, action string, err error) (consoleSession, error) {
	if err == nil {
		err = s.logAction(c, action, "")
	}
	if err != nil {
		return consoleSession{}, err
	}
	c.setLogin(login, operator.LoginLife)
	return s.sessionOf(c.operator), nil
}

func (s *Server) signOut(ctx context.Context, c call, _ *none) (consoleSession, error) {
	if err := s.Desk.SignOut(ctx, c.Cookies(loginCookie)); err != nil {
		return consoleSession{}, err
	}
	c.setLogin("", -time.Second)
	return consoleSession{}, s.logAction(c, "sign out", "")
}

func (c call) setLogin(login string, life time.Duration) {
	c.Cookie(&fiber.Cookie{
		Name: loginCookie, Value: login, Path: consolePrefix, MaxAge: int(life.Seconds()), HTTPOnly: true, SameSite: fiber.CookieSameSiteStrictMode,
		Secure: strings.HasPrefix(c.Get(fiber.HeaderOrigin), "https://"), // the browser knows what a proxy may not say
	})
}
