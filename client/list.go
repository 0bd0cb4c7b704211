package client

import (
	"net/url"
	"strconv"
)

// Page chooses a part of a list. Its zero value is the first page, at the server's default size.
type Page struct {
	Limit  int    // up to 1,000
	Cursor string // the NextCursor of the page before
}

// List is one page of a list.
type List[Item any] struct {
	Items      []Item `json:"items"`
	NextCursor string `json:"next_cursor"` // empty on the last page
	Settling   bool   `json:"settling"`    // recent wins may be missing
}

func (p Page) query() url.Values {
	query := optional("cursor", p.Cursor)
	if p.Limit != 0 {
		query.Set("limit", strconv.Itoa(p.Limit))
	}
	return query
}

// optional is a query that leaves an empty value to the server's default.
func optional(name, value string) url.Values {
	if value == "" {
		return url.Values{}
	}
	return url.Values{name: {value}}
}
