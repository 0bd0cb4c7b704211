package httpapi

import (
	"context"
	"io"
	"mime"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gofiber/fiber/v3"

	"hongbao/internal/ledger"
	"hongbao/internal/money"
	"hongbao/internal/problem"
)

// Statement is where the money of a day's or a campaign's packets is. funded = claimed + refunded + outstanding.
type Statement struct {
	Date        string      `json:"date,omitzero" example:"2027-02-06"`
	Campaign    string      `json:"campaign,omitzero" example:"new-year"`
	Currency    string      `json:"currency" example:"CNY"`
	TimeZone    string      `json:"time_zone" example:"Asia/Shanghai"`
	PacketCount int64       `json:"packet_count"`
	Funded      money.Total `json:"funded"`
	Claimed     money.Total `json:"claimed"`
	Refunded    money.Total `json:"refunded"`
	Outstanding money.Total `json:"outstanding"`
	Final       bool        `json:"final" doc:"True once all its packets have ended, and its day is over. Never without a date."`
	Settling    bool        `json:"settling" doc:"True if settlement is behind, so that recent wins may be missing."`

	OtherCurrencies []string `json:"other_currencies" nullable:"false" doc:"Those in which the same day or campaign has packets too."`
}

const csvType = "text/csv"

func (s *Server) statementRoutes() []route {
	r := endpoint(route{
		method: http.MethodGet, path: "/v1/statements", id: "getStatement", summary: "Add up a day or a campaign, or download its lines",
		description: "A packet belongs to the day on which it was sent, with all its claims and its refund.", alsoAnswers: csvType,
		params: []*huma.Param{
			queryParam("date", huma.TypeString, "Such as 2027-02-06, in the server's --time-zone."),
			queryParam("campaign", huma.TypeString, "Give this, date, or both."), currencyParam,
			queryParam("format", huma.TypeString, "json by default; csv streams every line."),
		},
	}, s.getStatement)
	totals := r.serve
	r.serve = func(c call) error {
		switch strings.ToLower(c.Query("format", "json")) {
		case "json":
			return totals(c)
		case "csv":
			return s.streamStatement(c)
		default:
			return problem.Invalid("format", "must be json or csv")
		}
	}
	return []route{r}
}

func (s *Server) statementOf(c call) (filter ledger.Filter, date string, err error) {
	filter, err = s.Service.StatementOf(c.Query("date"), strings.Clone(c.Query("campaign")), strings.Clone(c.Query("currency")))
	if !filter.From.IsZero() {
		date = filter.From.Format(time.DateOnly)
	}
	return filter, date, err
}

func (s *Server) getStatement(ctx context.Context, c call, _ *none) (Statement, error) {
	filter, date, err := s.statementOf(c)
	if err != nil {
		return Statement{}, err
	}
	others, err := s.Service.OtherCurrencies(ctx, filter)
	if err != nil {
		return Statement{}, err
	}
	t, final, settling, err := s.Service.Statement(ctx, filter)
	return Statement{
		Date: date, Campaign: filter.Campaign, Currency: filter.Currency, TimeZone: s.Service.Zone.String(), PacketCount: t.Packets,
		Funded: t.Funded, Claimed: t.Claimed, Refunded: t.Refunded, Outstanding: t.Outstanding, Final: final, Settling: settling,
		OtherCurrencies: others,
	}, err
}

func (s *Server) streamStatement(c call) error {
	filter, date, err := s.statementOf(c)
	if err != nil {
		return err
	}
	ctx, cancel := requestContext()
	defer cancel()
	others, err := s.Service.OtherCurrencies(ctx, filter)
	if err != nil {
		return err
	}
	lines, settling, err := s.Service.StreamStatement(ctx, filter)
	if err != nil {
		return err
	}
	name := strings.Join(slices.DeleteFunc([]string{"statement", date, filter.Campaign, filter.Currency}, func(part string) bool { return part == "" }), "-")
	c.Set(fiber.HeaderContentType, csvType+"; charset=utf-8")
	c.Set(fiber.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": strings.Map(fileNameRune, name) + ".csv"}))
	c.Set("Hongbao-Settling", strconv.FormatBool(settling))
	if len(others) > 0 {
		c.Set("Hongbao-Other-Currencies", strings.Join(others, ","))
	}
	// An error in mid-stream breaks the connection, so a cut statement cannot pass for a whole one.
	c.Response().SetBodyStream(patientStream{lines, c.RequestCtx().Conn()}, -1)
	return nil
}

func fileNameRune(r rune) rune {
	if strings.ContainsRune(`/\:*?"<>|`, r) {
		return '_'
	}
	return r
}

// patientStream applies the write timeout to each part of a download, rather than to the whole.
type patientStream struct {
	io.ReadCloser
	connection net.Conn
}

func (s patientStream) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	_ = s.connection.SetWriteDeadline(time.Now().Add(writeTimeout)) // fails only on a closed connection
	return n, err
}
