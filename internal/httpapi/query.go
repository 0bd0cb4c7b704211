package httpapi

import (
	"fmt"
	"slices"
	"strings"

	"hongbao/internal/problem"
)

// checkQuery refuses a query that a handler would misread: a parameter that the route does not declare,
// one that is repeated, or one without a value. Ignored, each would widen a list or move the wrong currency.
func (c call) checkQuery() error {
	uri := c.Request().URI()
	if len(uri.QueryString()) == 0 {
		return nil
	}
	// Browsers, chat apps and load balancers add parameters of their own to these, which read none.
	if c.route.access == public || c.route.access == probe {
		return nil
	}
	declared, args := c.route.queryNames(), uri.QueryArgs()
	for key, value := range args.All() {
		name := string(key)
		switch {
		case !slices.Contains(declared, name):
			return c.route.unknownParam(name)
		case len(args.PeekMulti(name)) > 1:
			return problem.Invalid(name, "is repeated in the query; give it once")
		case len(value) == 0 && name != cursorParam.Name: // a loop over pages starts with an empty one
			return problem.Invalid(name, "is empty; give it a value, or leave it out of the query")
		}
	}
	return nil
}

func (r route) queryNames() (names []string) {
	for _, param := range r.params {
		if param.In == "query" {
			names = append(names, param.Name)
		}
	}
	return names
}

func (r route) unknownParam(name string) error {
	hint := "it takes none"
	if names := r.queryNames(); len(names) > 0 {
		hint = "it takes " + strings.Join(names, ", ")
	} else if r.takesBody() {
		hint = "its fields go in the JSON body"
	}
	field := fmt.Sprintf("%.40s", strings.ToValidUTF8(name, "\uFFFD"))
	return problem.Invalid(field, "is not a query parameter of this route; %s", hint)
}
