package httpapi

import (
	"encoding/base64"
	"encoding/binary"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"hongbao/internal/problem"
)

const defaultLimit, maxLimit = 100, 1000

func queryParam(name, kind, description string) *huma.Param {
	return &huma.Param{Name: name, In: "query", Description: description, Schema: &huma.Schema{Type: kind}}
}

var (
	currencyParam = queryParam("currency", huma.TypeString, "A configured currency; CNY by default.")
	limitParam    = queryParam("limit", huma.TypeInteger, "Items on a page, from 1 to 1,000; 100 by default.")
	cursorParam   = queryParam("cursor", huma.TypeString, "The `next_cursor` of the page before.")
	keyParam      = &huma.Param{
		Name: "Idempotency-Key", In: "header", Required: true, Schema: &huma.Schema{Type: huma.TypeString}, Example: "order-1001",
		Description: "Up to 255 characters, scoped by route and user. The same key and request give the first answer again.",
	}
)

func (c call) idempotencyKey() string { return c.Get(keyParam.Name) }

func (c call) pathText(name string) (string, error) {
	text, err := url.PathUnescape(strings.Clone(c.Params(name)))
	if err != nil {
		return "", problem.Invalid(name, "has a %% that is not percent-encoding; write it as %%25")
	}
	return text, nil
}

// pathUser is the user that the path names, if the caller may act for them.
func (c call) pathUser() (string, error) {
	user, err := c.pathText("user_id")
	if err != nil {
		return "", err
	}
	return c.ActAs("user_id", user)
}

// Page is one page of a list.
type Page[T any] struct {
	Items      []T     `json:"items" nullable:"false"`
	NextCursor *string `json:"next_cursor" doc:"Pass it as cursor for the next page; null on the last."`
	Settling   bool    `json:"settling" doc:"True if settlement is behind, so that recent wins may be missing."`
}

// paging reads limit, and the cursor into start, which is a value of fixed size.
func (c call) paging(start any) (limit int, err error) {
	if cursor := c.Query("cursor"); cursor != "" {
		raw, err := base64.RawURLEncoding.DecodeString(cursor)
		if err != nil || len(raw) != binary.Size(start) {
			return 0, problem.Invalid("cursor", "is not a next_cursor of this list")
		}
		_, _ = binary.Decode(raw, binary.BigEndian, start) // the size fits
	}
	if limit, err = strconv.Atoi(c.Query("limit", strconv.Itoa(defaultLimit))); err != nil || limit < 1 || limit > maxLimit {
		return 0, problem.Invalid("limit", "must be an integer from 1 to %d", maxLimit)
	}
	return limit, nil
}

// newPage makes a page from up to limit+1 rows; the extra one only shows that there is more.
// after gives the start of the page that follows a row.
func newPage[Row, Item any](rows []Row, limit int, settling bool, view func(Row) Item, after func(Row) any) Page[Item] {
	page := Page[Item]{Items: make([]Item, min(len(rows), limit)), Settling: settling}
	for i := range page.Items {
		page.Items[i] = view(rows[i])
	}
	if len(rows) > limit {
		page.NextCursor = new(encodeCursor(after(rows[limit-1])))
	}
	return page
}

func encodeCursor(start any) string {
	raw, _ := binary.Append(nil, binary.BigEndian, start) // a value of fixed size
	return base64.RawURLEncoding.EncodeToString(raw)
}

// shown is a time as the API writes it: UTC, to the millisecond.
func shown(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }

// orDefault sets a field from an optional one of a request.
func orDefault[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}
