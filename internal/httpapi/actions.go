package httpapi

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"hongbao/internal/admin"
)

// logged writes an action into the log before it is tried, so that none can happen unlogged.
func (s *Server) logged(action string, serve func(call) error) func(call) error {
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
		if err := s.logAction(c, action, detail); err != nil {
			return err
		}
		return serve(c)
	}
}

func (s *Server) logAction(c call, name, detail string) error {
	ctx, cancel := requestContext()
	defer cancel()
	return s.Service.Ledger.Admin.LogAction(ctx, admin.Action{Actor: s.actor(c), Name: name, Detail: detail})
}

// actor names the caller in the log of actions.
func (s *Server) actor(c call) string {
	who := "API key"
	if c.operator != "" {
		who = "operator " + c.operator
	}
	return who + " from " + s.clientAddress(c).String()
}
