package client

import (
	"context"
	"io"
	"math/big"
	"net/http"
)

// StatementRequest chooses packets by Date, Campaign or both.
type StatementRequest struct {
	Date     string // such as "2027-02-06", in the server's time zone
	Campaign string
	Currency string // empty means CNY
}

// Statement is where the money of those packets is: Funded = Claimed + Refunded + Outstanding.
type Statement struct {
	Date        string   `json:"date"`
	Campaign    string   `json:"campaign"`
	Currency    string   `json:"currency"`
	TimeZone    string   `json:"time_zone"`
	PacketCount int64    `json:"packet_count"`
	Funded      *big.Int `json:"funded"`
	Claimed     *big.Int `json:"claimed"`
	Refunded    *big.Int `json:"refunded"`
	Outstanding *big.Int `json:"outstanding"`
	Final       bool     `json:"final"`    // all its packets have ended, and its day is over; never without a Date
	Settling    bool     `json:"settling"` // recent wins may be missing

	OtherCurrencies []string `json:"other_currencies"` // in which the same Date or Campaign has packets too
}

// Download is a statement's lines as they arrive. If it is cut short, Read fails with an error other than io.EOF.
type Download struct {
	io.ReadCloser
	Settling bool // recent wins may be missing
}

// Statement reads a statement's totals.
func (c *Client) Statement(ctx context.Context, r StatementRequest) (Statement, error) {
	return call[Statement](ctx, c, r.as("json"))
}

// StatementCSV streams a statement's lines. The caller closes the result.
// Only ctx bounds the download, since a long one would outlast the HTTP client's timeout.
func (c *Client) StatementCSV(ctx context.Context, r StatementRequest) (download Download, err error) {
	patient := *c
	patient.http = new(*c.http)
	patient.http.Timeout = 0
	err = patient.repeat(ctx, r.as("csv"), func(resp *http.Response) error {
		download = Download{resp.Body, resp.Header.Get("Hongbao-Settling") == "true"}
		return nil
	})
	return download, err
}

func (r StatementRequest) as(format string) request {
	return get("/v1/statements", query{"format": format, "date": r.Date, "campaign": r.Campaign, "currency": r.Currency})
}
