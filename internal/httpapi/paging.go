package httpapi

import (
	"encoding/base64"
	"encoding/binary"
	"strconv"

	"hongbao/internal/problem"
)

const defaultLimit, maxLimit = 100, 1000

// Page is one page of a list.
type Page[T any] struct {
	Items      []T     `json:"items" nullable:"false"`
	NextCursor *string `json:"next_cursor" doc:"Pass it as cursor for the next page; null on the last."`
	Settling   bool    `json:"settling" doc:"False while the stores are well. True says that recent wins may be missing."`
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
