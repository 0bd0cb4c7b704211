package client

import (
	"maps"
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

// Filter narrows a list of packets or rains. An empty field matches all.
type Filter struct {
	SenderID string
	State    string
	Campaign string
}

func (f Filter) query() url.Values {
	query := optional("sender_id", f.SenderID)
	maps.Copy(query, optional("state", f.State))
	maps.Copy(query, optional("campaign", f.Campaign))
	return query
}

// optional is a query that leaves an empty value to the server's default.
func optional(name, value string) url.Values {
	if value == "" {
		return url.Values{}
	}
	return url.Values{name: {value}}
}
