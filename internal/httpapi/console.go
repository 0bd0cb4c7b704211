package httpapi

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/gofiber/fiber/v3"

	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

const (
	consolePrefix = "/console/api"
	// Another site cannot make a browser send a header of its own without a preflight, which these routes never pass.
	consoleHeader = "X-Hongbao-Console"
	loginCookie   = "hongbao_console"
)

// consoleOperations is the part of the API that an operator may call. Nothing here moves money into or out
// of the system, grabs, or makes a token.
var consoleOperations = []string{
	"sendPacket", "listPackets", "getPacket", "listPacketClaims", "cancelPacket",
	"createRain", "listRains", "getRain", "listRainClaims", "pauseRain", "resumeRain", "cancelRain", "listCampaign", "cancelCampaign",
	"getWallet", "listEntries", "listUserClaims", "getSummary", "getStatement", "getSettings", "putSettings", "listChanges", "listSinks",
}

// consoleRoutes are served under consolePrefix. They are the console's own business, so OpenAPI leaves them out.
func (s *Server) consoleRoutes() []route {
	shared := slices.DeleteFunc(s.routes(), func(r route) bool { return !slices.Contains(consoleOperations, r.id) })
	routes := slices.Concat(s.loginRoutes(), s.consoleTools(), shared)
	for i := range routes {
		r := &routes[i]
		if r.path = consolePrefix + r.path; r.access != signingIn {
			r.access = signedIn
		}
		if changes := r.method != http.MethodGet && r.id != "putSettings"; changes && i >= len(routes)-len(shared) {
			r.serve = s.logged(r.serve) // the settings log their own changes
		}
		r.id = "console." + r.id
	}
	return routes
}

var errCrossSite = problem.New(problem.Forbidden, "%s: this header is required, and the request must come from the console itself", consoleHeader)

func (s *Server) admitOperator(c *call, level access) (err error) {
	c.Set(fiber.HeaderCacheControl, "no-store")
	if err := s.admitAddress(*c); err != nil {
		return err
	}
	site := c.Get("Sec-Fetch-Site", "same-origin")
	if site != "same-origin" && site != "none" || c.Method() != http.MethodGet && c.Get(consoleHeader) == "" {
		return errCrossSite
	}
	if level == signedIn {
		c.operator, err = s.signedInAs(c.Cookies(loginCookie))
		c.Server = err == nil
	}
	return err
}

func (s *Server) signedInAs(login string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	return s.Desk.Operator(ctx, login)
}

// checkConsoleSend keeps an operator to the wallets that were set aside for campaigns.
func (s *Server) checkConsoleSend(order packet.Order) error {
	switch {
	case order.External:
		return problem.New(problem.Forbidden, "funding: the console cannot send with external funding")
	case !slices.Contains(s.ConsoleSenders, order.SenderID):
		return problem.New(problem.Forbidden, "sender_id: the console sends only from the wallets in --console-senders")
	default:
		return nil
	}
}

// logged writes an action into the log before it is tried, so that none can happen unlogged.
func (s *Server) logged(serve func(call) error) func(call) error {
	return func(c call) error {
		var facts struct {
			SenderID string `json:"sender_id"`
			Amount   int64  `json:"amount"`
			Currency string `json:"currency"`
			Count    int    `json:"count"`
			Campaign string `json:"campaign"`
		}
		detail := fmt.Sprintf("%.200q", strings.TrimPrefix(c.Path(), consolePrefix))
		if _ = json.Unmarshal(c.Request().Body(), &facts); facts.Amount != 0 { // serve reports a bad body
			detail += fmt.Sprintf(" amount %d, currency %.16q, count %d, sender %.128q, campaign %.100q",
				facts.Amount, facts.Currency, facts.Count, facts.SenderID, facts.Campaign)
		}
		if err := s.logAction(c, strings.TrimPrefix(c.route.id, "console."), detail); err != nil {
			return err
		}
		return serve(c)
	}
}

func (s *Server) logAction(c call, name, detail string) error {
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	return s.Service.Ledger.LogAction(ctx, ledger.Action{Actor: s.actor(c), Name: name, Detail: detail})
}
