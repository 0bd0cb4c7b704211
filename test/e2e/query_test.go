package e2e

import (
	"net/http"
	"strings"
	"testing"

	"hongbao/client"
)

// eachAPIRoute visits every documented route under /v1, with its path filled in.
func (s *server) eachAPIRoute(packetID string, visit func(s *server, route string, documented operation)) {
	document, _ := s.openAPI()
	fill := strings.NewReplacer("{id}", packetID, "{user_id}", "ann", "{", "", "}", "")
	for path, operations := range document.Paths {
		if !strings.HasPrefix(path, "/v1/") {
			continue
		}
		for method, operation := range operations {
			route := strings.ToUpper(method) + " "
			s.run(route+path, func(_ *testing.T, s *server) { visit(s, route+fill.Replace(path), operation) })
		}
	}
}

func TestEveryRouteRefusesAnUnknownRepeatedOrEmptyParameter(t *testing.T) {
	withOpenPacket(t, func(s *server, id string) {
		s.eachAPIRoute(id, func(s *server, route string, documented operation) {
			s.wantInvalid(route+"?sender=ann", "", "sender: is not a query parameter")
			for _, param := range documented.Parameters {
				name := param.Name
				if param.In != "query" {
					s.wantInvalid(route+"?"+name+"=1", "", name+": is not a query parameter")
					continue
				}
				s.wantInvalid(route+"?"+name+"=1&"+name+"=1", "", name+": is repeated")
				if name == "cursor" {
					continue
				}
				s.wantInvalid(route+"?"+name+"=", "", name+": is empty")
				s.wantInvalid(route+"?"+name, "", name+": is empty")
			}
		})
	})
}

func TestMisplacedParameterChangesNothingAndSaysWhatTheRouteTakes(t *testing.T) {
	withOpenPacket(t, func(s *server, id string) {
		s.wantInvalid(depositRoute+"?currency=PTS", `{"amount":500}`, "JSON body")
		s.wantInvalid("POST /v1/packets/"+id+"/grab?passphrase=x", `{"user_id":"bo"}`, "JSON body")
		s.wantInvalid("GET /v1/packets?sender=ann", "", "it takes sender_id, state")
		s.wantInvalid("GET /v1/packets?%FF=1", "", "is not a query parameter")
	})
}

func TestEmptyCursorIsTheFirstPage(t *testing.T) {
	withOpenPacket(t, func(s *server, _ string) {
		s.wantStatus(s.raw("GET /v1/packets?cursor=", ""), http.StatusOK)
	})
}

func TestPagesAndProbesIgnoreParametersThatOthersAppend(t *testing.T) {
	withOpenPacket(t, func(s *server, id string) {
		for _, path := range []string{"/p/" + id, "/r/" + id, "/docs", "/openapi.json", "/healthz", "/readyz"} {
			s.wantStatus(s.raw("GET "+path+"?from=groupmessage&isappinstalled=", "", "Authorization", ""), http.StatusOK)
		}
	})
}

func TestNoAnswerMayBeCached(t *testing.T) {
	onOneStack(t, func(_ *testing.T, s *server) {
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 5}).ID
		s.eachAPIRoute(id, func(s *server, route string, _ operation) {
			for _, answer := range []rawAnswer{s.raw(route, ""), s.raw(route, "", "Authorization", "")} {
				if got := answer.header.Get("Cache-Control"); got != "no-store" {
					s.t.Errorf("a %d has Cache-Control %q", answer.status, got)
				}
			}
		})
	})
}
