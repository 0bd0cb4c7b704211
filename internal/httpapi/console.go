package httpapi

import (
	"net/http"
	"slices"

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
	for i, r := range shared {
		if r.method != http.MethodGet && r.id != "putSettings" { // the settings log their own changes
			shared[i].serve = s.logged(r.id, r.serve)
		}
	}
	routes := slices.Concat(s.loginRoutes(), s.consoleTools(), shared)
	for i := range routes {
		r := &routes[i]
		if r.path = consolePrefix + r.path; r.access != signingIn {
			r.access = signedIn
		}
		r.id = "console." + r.id
	}
	return routes
}

var errCrossSite = problem.New(problem.Forbidden, "%s: this header is required, and the request must come from the console itself", consoleHeader)

func (s *Server) admitOperator(c *call, level access) (err error) {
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
	ctx, cancel := requestContext()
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
