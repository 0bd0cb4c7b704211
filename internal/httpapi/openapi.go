package httpapi

import (
	"cmp"
	"net/http"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gofiber/fiber/v3"

	"hongbao/internal/money"
)

var pathParamPattern = regexp.MustCompile(`\{(\w+)\}`)

// openAPI describes the routes from the same structs that serve them.
func (s *Server) openAPI() ([]byte, error) {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	schemas.RegisterTypeAlias(reflect.TypeFor[money.Total](), reflect.TypeFor[int64]())
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "Hongbao", Version: s.Version, License: &huma.License{Name: "Apache-2.0", Identifier: "Apache-2.0"},
			Description: "Red packets. Amounts are integers in minor units, times are RFC 3339, and errors are RFC 9457 problems.",
		},
		Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
			"apiKey":    {Type: "http", Scheme: "bearer", Description: "The server key. It acts for any user."},
			"userToken": {Type: "http", Scheme: "bearer", BearerFormat: "JWT", Description: "An HS256 JWT with sub and exp. It acts only for its sub."},
		}},
	}
	for _, r := range s.routes() {
		document.AddOperation(r.operation(schemas))
	}
	return document.MarshalJSON()
}

func (r route) operation(schemas huma.Registry) *huma.Operation {
	content := func(mediaType string, t reflect.Type) map[string]*huma.MediaType {
		if strings.HasPrefix(mediaType, "text/") {
			t = reflect.TypeFor[string]()
		} else if t == nil {
			return map[string]*huma.MediaType{mediaType: {Schema: &huma.Schema{Type: huma.TypeObject}}}
		}
		return map[string]*huma.MediaType{mediaType: {Schema: schemas.Schema(t, true, "")}}
	}
	operation := &huma.Operation{
		Method: r.method, Path: r.path, OperationID: r.id, Summary: r.summary, Description: r.description, Tags: []string{r.tag()},
		Security: map[access][]map[string][]string{keyOnly: {{"apiKey": {}}}, keyOrToken: {{"apiKey": {}}, {"userToken": {}}}}[r.access],
		Responses: map[string]*huma.Response{
			strconv.Itoa(r.status): {Description: http.StatusText(r.status), Content: content(cmp.Or(r.mediaType, fiber.MIMEApplicationJSON), r.answer)},
			"default": {
				Description: "A refusal. After 503 the outcome is unknown, and the same request is safe to repeat.",
				Content:     content(problemType, reflect.TypeFor[Problem]()),
			},
		},
	}
	for _, match := range pathParamPattern.FindAllStringSubmatch(r.path, -1) {
		operation.Parameters = append(operation.Parameters,
			&huma.Param{Name: match[1], In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}})
	}
	operation.Parameters = append(operation.Parameters, r.params...)
	if r.body != nil && r.body != reflect.TypeFor[none]() {
		operation.RequestBody = &huma.RequestBody{Required: true, Content: content(fiber.MIMEApplicationJSON, r.body)}
	}
	return operation
}

// tag groups a route by the first part of its path.
func (r route) tag() string {
	rest, versioned := strings.CutPrefix(r.path, "/v1/")
	if !versioned {
		return "node"
	}
	tag, _, _ := strings.Cut(rest, "/")
	return tag
}
