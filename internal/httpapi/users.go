package httpapi

import (
	"context"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"hongbao/internal/current"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/wallets"
)

// UserClaim is a claim in a user's history.
type UserClaim struct {
	Claim
	PacketID packet.ID `json:"packet_id"`
	SenderID string    `json:"sender_id" example:"alice"`
	Currency string    `json:"currency" example:"CNY"`
	Message  string    `json:"message" example:"恭喜发财"`
}

// Summary is one user's year in one currency.
type Summary struct {
	UserID         string      `json:"user_id" example:"bob"`
	Year           int         `json:"year" example:"2027"`
	Currency       string      `json:"currency" example:"CNY"`
	SentCount      int64       `json:"sent_count"`
	SentAmount     money.Total `json:"sent_amount" doc:"Before refunds."`
	RefundedAmount money.Total `json:"refunded_amount" doc:"Of the packets sent in this year."`
	ReceivedCount  int64       `json:"received_count"`
	ReceivedAmount money.Total `json:"received_amount"`
	LuckiestCount  int64       `json:"luckiest_count"`
	Settling       bool        `json:"settling" doc:"False while the stores are well. True says that recent wins may be missing."`
}

func (s *Server) userRoutes() []route {
	return []route{
		endpoint(route{
			method: http.MethodGet, path: "/v1/users/{user_id}/claims", access: keyOrToken, id: "listUserClaims", summary: "List a user's claims, newest first",
			params: []*huma.Param{queryParam("currency", huma.TypeString, "Only this currency's; all by default."), limitParam, cursorParam},
		}, s.listUserClaims),
		endpoint(route{
			method: http.MethodGet, path: "/v1/users/{user_id}/summary", access: keyOrToken, id: "getSummary", summary: "Add up a user's year",
			params: []*huma.Param{queryParam("year", huma.TypeInteger, "In the server's --time-zone; this year by default."), currencyParam},
		}, s.getSummary),
	}
}

func (s *Server) listUserClaims(ctx context.Context, c call, _ *none) (page Page[UserClaim], err error) {
	user, err := c.pathUser()
	if err != nil {
		return page, err
	}
	before := wallets.Newest
	limit, err := c.paging(&before)
	if err != nil {
		return page, err
	}
	claims, err := s.Service.UserClaims(ctx, user, c.Query("currency"), before, limit+1)
	return newPage(claims, limit, false, func(claim current.UserClaim) UserClaim {
		p := claim.Packet
		return UserClaim{Claim: viewClaim(p, claim.Win), PacketID: p.ID, SenderID: p.SenderID, Currency: p.Currency, Message: p.Message}
	}, func(claim current.UserClaim) any { return claim.Place() }), err
}

func (s *Server) getSummary(ctx context.Context, c call, _ *none) (Summary, error) {
	wallet, err := s.pathWallet(c, c.Query("currency"))
	if err != nil {
		return Summary{}, err
	}
	year := s.Service.Now().In(s.Service.Zone).Year()
	if text := c.Query("year"); text != "" {
		year, _ = strconv.Atoi(text) // what is not a number is out of range
	}
	sum, settling, err := s.Service.Summary(ctx, wallet, year)
	return Summary{
		UserID: wallet.UserID, Year: year, Currency: wallet.Currency, Settling: settling,
		SentCount: sum.Sent.Packets, SentAmount: sum.Sent.Funded, RefundedAmount: sum.Sent.Refunded,
		ReceivedCount: sum.Received.Count, ReceivedAmount: sum.Received.Amount, LuckiestCount: sum.Received.LuckiestCount,
	}, err
}
