package httpapi

import (
	"cmp"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofiber/fiber/v3"

	"hongbao/internal/events"
	"hongbao/internal/money"
)

const schemaPrefix = "#/components/schemas/"

var pathParamPattern = regexp.MustCompile(`\{(\w+)\}`)

var tags = []*huma.Tag{
	{Name: "packets", Description: "Send a packet, grab its shares, and read where it stands."},
	{Name: "grabs", Description: "Many grabs and catches in one request."},
	{Name: "rains", Description: "A budget that falls as drops over a set time."},
	{Name: "campaigns", Description: "The rains and packets that share a label."},
	{Name: "wallets", Description: "Balances that Hongbao keeps. Packets with external funding move none."},
	{Name: "users", Description: "One user's history."},
	{Name: "statements", Description: "Totals and lines, for those who keep the books."},
	{Name: "events", Description: "What happened, at least once: polled, or posted to your webhook."},
	{Name: "sinks", Description: "Where events are delivered, and how far each has got."},
	{Name: "tokens", Description: "Credentials for a user's own device."},
	{Name: "settings", Description: "What an operator changes while the service runs."},
	{Name: "node", Description: "One process: its health, metrics and documents."},
}

// WebhookRequest is what a webhook receives.
type WebhookRequest struct {
	Events []events.Event `json:"events" minItems:"1" nullable:"false"`
}

func (s *Server) openAPI() ([]byte, error) { return s.document().MarshalJSON() }

// document describes the routes from the same structs that serve them.
func (s *Server) document() *huma.OpenAPI {
	schemas := huma.NewMapRegistry(schemaPrefix, huma.DefaultSchemaNamer)
	schemas.RegisterTypeAlias(reflect.TypeFor[money.Total](), reflect.TypeFor[int64]())
	schemas.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[any]())
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0", Tags: tags,
		Info: &huma.Info{
			Title: "Hongbao", Version: s.Version, License: &huma.License{Name: "Apache-2.0", Identifier: "Apache-2.0"},
			Description: "Red packets. Amounts are integers in minor units, times are RFC 3339, and errors are RFC 9457 problems.",
		},
		Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
			"apiKey":    {Type: "http", Scheme: "bearer", Description: "The server key. It acts for any user."},
			"userToken": {Type: "http", Scheme: "bearer", BearerFormat: "JWT", Description: "An HS256 JWT with `sub` and `exp`. It acts only for its `sub`."},
		}},
	}
	routes := s.routes()
	for _, r := range routes {
		if r.takesBody() {
			schemas.Schema(r.body, true, "")
		}
	}
	ofRequests := maps.Clone(schemas.Map())
	for _, r := range routes {
		document.AddOperation(r.operation(schemas))
	}
	document.Webhooks = map[string]*huma.PathItem{"events": {Post: webhookOperation(schemas)}}
	for name, schema := range schemas.Map() {
		if ofRequests[name] == nil {
			schema.AdditionalProperties = nil // answers may gain fields, which a generated client must not refuse
		}
		for field, property := range schema.Properties {
			property.Nullable = property.Nullable && slices.Contains(schema.Required, field) // an optional field is left out, not null
		}
	}
	return document
}

func (r route) takesBody() bool { return r.body != nil && r.body != reflect.TypeFor[none]() }

func (r route) operation(schemas huma.Registry) *huma.Operation {
	examples := examples{schemas, r.id}
	answer := &huma.Response{Description: http.StatusText(r.status), Content: examples.content(cmp.Or(r.mediaType, fiber.MIMEApplicationJSON), r.answer)}
	if r.alsoAnswers != "" {
		maps.Copy(answer.Content, examples.content(r.alsoAnswers, nil))
	}
	operation := &huma.Operation{
		Method: r.method, Path: r.path, OperationID: r.id, Summary: r.summary, Description: r.description, Tags: []string{r.tag()},
		Security: map[access][]map[string][]string{keyOnly: {{"apiKey": {}}}, keyOrToken: {{"apiKey": {}}, {"userToken": {}}}}[r.access],
		Responses: map[string]*huma.Response{
			strconv.Itoa(r.status): answer,
			"default": {
				Description: "A refusal. After 503 the outcome is unknown, and the same request is safe to repeat.",
				Content:     examples.content(problemType, reflect.TypeFor[Problem]()),
			},
		},
	}
	for _, match := range pathParamPattern.FindAllStringSubmatch(r.path, -1) {
		operation.Parameters = append(operation.Parameters, examples.required("path", match[1], ""))
	}
	for _, shared := range r.params {
		param := *shared
		param.Example = cmp.Or(param.Example, examples.named(param.Name))
		operation.Parameters = append(operation.Parameters, &param)
	}
	if r.takesBody() {
		operation.RequestBody = &huma.RequestBody{Required: true, Content: examples.content(fiber.MIMEApplicationJSON, r.body)}
	}
	return operation
}

func webhookOperation(schemas huma.Registry) *huma.Operation {
	examples := examples{schemas, "receiveEvents"}
	return &huma.Operation{
		Method: http.MethodPost, OperationID: examples.operation, Summary: "Receive events at your webhook", Tags: []string{"events"},
		Description: "Hongbao posts this to `--webhook-url`, signed as Standard Webhooks lays down. " +
			"An event may come again, in another batch, so ignore each `event_id` that you have handled.",
		Parameters: []*huma.Param{
			examples.required("header", "webhook-id", "Names the batch, not its events."),
			examples.required("header", "webhook-timestamp", "Unix seconds of this attempt. Refuse one that is over five minutes off."),
			examples.required("header", "webhook-signature",
				"For each secret, `v1,` and the base64 HMAC-SHA256 of `id.timestamp.body`, separated by spaces. The key is the secret's base64 after `whsec_`, decoded."),
		},
		RequestBody: &huma.RequestBody{Required: true, Content: examples.content(fiber.MIMEApplicationJSON, reflect.TypeFor[WebhookRequest]())},
		Responses: map[string]*huma.Response{
			"2XX":     {Description: "You have stored every event of the batch."},
			"413":     {Description: "Hongbao sends smaller batches from now on."},
			"default": {Description: "Hongbao tries again, for as long as it takes. It follows no redirect."},
		},
	}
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
