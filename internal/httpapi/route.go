package httpapi

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"runtime/debug"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/gofiber/fiber/v3"

	"hongbao/internal/auth"
	"hongbao/internal/metrics"
	"hongbao/internal/packet"
)

// access says who may call a route. The zero value is the strictest.
type access int

const (
	keyOnly access = iota
	keyOrToken
	public
	probe     // public, and free of the address rate and lists
	signingIn // the console, before a login
	signedIn  // the console
)

// route is one operation: how it is served, and how it is documented.
type route struct {
	method, path string
	id, summary  string
	description  string
	access       access
	kind         packet.Kind // if set, the {id} in the path must be of this kind
	status       int
	params       []*huma.Param // besides those in the path; the query may have no others

	alsoAnswers  string // a second media type
	mediaType    string // of the answer, if it is not JSON
	body, answer reflect.Type
	serve        func(call) error
}

// call is one request. What it returns from Ctx is reused after the answer, so copy what must last.
type call struct {
	fiber.Ctx
	auth.Caller
	route    *route
	operator string // who is signed in to the console; they act as the server does
	room     *room
	workshop *workshop
}

// none is the body of a route that takes none.
type none struct{}

// endpoint completes a route with a function from its JSON body to its JSON answer.
func endpoint[In, Out any](r route, serve func(context.Context, call, *In) (Out, error)) route {
	r.body, r.answer = reflect.TypeFor[In](), reflect.TypeFor[Out]()
	if r.status == 0 {
		r.status = fiber.StatusOK
	}
	r.serve = func(c call) error {
		var in In
		if err := c.decode(&in); err != nil {
			return err
		}
		ctx, cancel := requestContext()
		defer cancel()
		leave, err := c.workshop.enter(ctx, &in)
		if err != nil {
			return err
		}
		defer leave()
		out, err := serve(ctx, c, &in)
		if err != nil {
			return err
		}
		return cmp.Or(c.answer(r.status, out), c.holdAnswer())
	}
	return r
}

func requestContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), requestTimeout)
}

func (c call) answer(status int, value any) error {
	response := c.Response()
	response.SetStatusCode(status)
	response.Header.SetContentType(fiber.MIMEApplicationJSON)
	return json.MarshalWrite(response.BodyWriter(), value)
}

func (r route) fiberPath() string { return strings.NewReplacer("{", ":", "}", "").Replace(r.path) }

func (s *Server) handler(r route) fiber.Handler {
	latency := metrics.RequestSeconds.WithLabelValues(r.id)
	return func(ctx fiber.Ctx) (err error) {
		defer func() {
			latency.Observe(time.Since(ctx.RequestCtx().Time()).Seconds())
			if cause := recover(); cause != nil {
				err = panicError{fmt.Errorf("%v\n%s", cause, debug.Stack())}
			}
		}()
		c := call{Ctx: ctx, route: &r, room: s.userRoom, workshop: &s.workshop}
		c.Set(fiber.HeaderCacheControl, "no-store") // or a proxy may give one caller's answer to the next
		if err := s.admit(&c, r.access); err != nil {
			return err
		}
		if c.Server {
			c.room = s.serverRoom
		}
		if c.bodyPending() {
			if err := c.receive(); err != nil {
				return err
			}
		}
		if err := c.checkQuery(); err != nil {
			return err
		}
		return r.serve(c)
	}
}
