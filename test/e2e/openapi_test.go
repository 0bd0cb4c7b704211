package e2e

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type operation struct {
	Responses  map[string]any
	Security   []map[string]any
	Parameters []struct{ Name, In string }
}

type openAPI struct {
	OpenAPI    string
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]any }
}

func (s *server) openAPI() (document openAPI, text string) {
	s.t.Helper()
	answer := s.raw("GET /openapi.json", "", "Authorization", "")
	if answer.status != http.StatusOK {
		s.t.Fatalf("got %d %s", answer.status, answer.body)
	}
	s.must(json.Unmarshal([]byte(answer.body), &document))
	return document, answer.body
}

// documentedRoutes lists the routes that have answers documented, like "GET /v1/packets/{id}".
func (s *server) documentedRoutes() (routes []string) {
	s.t.Helper()
	document, _ := s.openAPI()
	for path, operations := range document.Paths {
		for method, operation := range operations {
			if len(operation.Responses) > 0 {
				routes = append(routes, strings.ToUpper(method)+" "+path)
			}
		}
	}
	return routes
}

func TestOpenAPIDescribesEveryRoute(t *testing.T) {
	onOneStack(t, func(t *testing.T, s *server) {
		documented := s.documentedRoutes()
		for _, route := range []string{
			"POST /v1/tokens",
			"POST /v1/wallets/{user_id}/deposits",
			"POST /v1/wallets/{user_id}/withdrawals",
			"GET /v1/wallets/{user_id}",
			"GET /v1/wallets/{user_id}/entries",
			"POST /v1/packets",
			"GET /v1/packets/{id}",
			"GET /v1/packets/{id}/claims",
			"POST /v1/packets/{id}/cancel",
			"POST /v1/packets/{id}/grab",
			"POST /v1/grabs",
			"POST /v1/rains",
			"POST /v1/rains/{id}/catch",
			"GET /v1/settings",
			"PUT /v1/settings",
			"POST /v1/packets/lookup",
			"GET /v1/users/{user_id}/claims",
			"GET /v1/users/{user_id}/summary",
			"GET /v1/statements",
			"GET /v1/events",
			"GET /v1/sinks",
			"POST /v1/sinks/{name}/replay",
			"DELETE /v1/sinks/{name}",
		} {
			if !slices.Contains(documented, route) {
				t.Errorf("%s is not among %q", route, documented)
			}
		}

		document, text := s.openAPI()
		references := regexp.MustCompile(`"#/components/schemas/([^"]+)"`).FindAllStringSubmatch(text, -1)
		if !strings.HasPrefix(document.OpenAPI, "3.") || len(references) == 0 {
			t.Errorf("got version %q with %d references to schemas", document.OpenAPI, len(references))
		}
		for _, reference := range references {
			if document.Components.Schemas[reference[1]] == nil {
				t.Errorf("%s is not defined", reference[0])
			}
		}
	})
}

func TestEmptyListIsAnArrayWithANullCursor(t *testing.T) {
	withOpenPacket(t, func(s *server, id string) {
		for _, route := range []string{"GET /v1/wallets/nobody/entries", "GET /v1/users/nobody/claims", "GET /v1/sinks", "GET /v1/packets/" + id + "/claims"} {
			var list map[string]json.RawMessage
			answer := s.raw(route, "")
			s.must(json.Unmarshal([]byte(answer.body), &list))
			if string(list["items"]) != "[]" || string(list["next_cursor"]) != "null" || string(list["settling"]) != "false" {
				s.t.Errorf("%s: got %s", route, answer.body)
			}
		}
	})
}
