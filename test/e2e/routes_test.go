package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"hongbao/client"
	"hongbao/test/harness"
)

// tokenBodies has the routes that a token may use although their path names neither its user nor a
// packet to read. Each body takes a packet id and a user.
var tokenBodies = map[string]string{
	"POST /v1/packets/{id}/grab": `{"user_id":%[2]q}`,
	"POST /v1/rains/{id}/catch":  `{"user_id":%[2]q,"drop":0}`,
	"POST /v1/grabs":             `{"grabs":[{"packet_id":%[1]q,"user_id":%[2]q}]}`,
	"POST /v1/packets/lookup":    `{"ids":[%[1]q],"user_id":%[2]q}`,
}

func TestEveryDocumentedRouteChecksEveryKindOfCredential(t *testing.T) {
	on(t, []harness.Stack{harness.Embedded}, func(_ *testing.T, s *server) {
		document, _ := s.openAPI()
		for path, operations := range document.Paths {
			for method, operation := range operations {
				route := strings.ToUpper(method) + " " + path
				s.run(route, func(_ *testing.T, s *server) { s.walkRoute(route, operation) })
			}
		}
	}, "--user-rate", "0", "--ip-rate", "0")
}

func (s *server) walkRoute(route string, documented operation) {
	id := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 5, Recipients: []string{"bo", "cy"}}).ID
	if strings.Contains(route, "/rains/") {
		id = s.rain(client.RainRequest{Count: 10, Recipients: []string{"bo", "cy"}}).ID
	}
	namesUserInQuery := slices.Contains(documented.Parameters, struct{ Name, In string }{"user_id", "query"})
	call := func(credential, user string) rawAnswer {
		target, body := strings.NewReplacer("{id}", id, "{user_id}", user, "{", "", "}", "").Replace(route), ""
		if namesUserInQuery {
			target += "?user_id=" + user
		}
		if format := tokenBodies[route]; format != "" {
			body = fmt.Sprintf(format, id, user)
		}
		return s.raw(target, body, "Authorization", strings.TrimSpace("Bearer "+credential))
	}
	if len(documented.Security) == 0 {
		if got := call("", "bo"); got.status != http.StatusOK || strings.Contains(route, " /v1/") {
			s.t.Errorf("it is documented as public, and answers %d", got.status)
		}
		return
	}

	for _, credential := range s.wrongCredentials() {
		s.wantProblem(call(credential, "bo"), http.StatusUnauthorized, client.CodeUnauthorized, "")
	}
	s.wantProblem(call("", "bo"), http.StatusUnauthorized, client.CodeUnauthorized, "")
	expired := s.sign(jwt.SigningMethodHS256, []byte(harness.TokenSecret), jwt.MapClaims{"sub": "bo", "exp": time.Now().Unix() - 1})
	s.wantProblem(call(expired, "bo"), http.StatusUnauthorized, client.CodeTokenExpired, "")

	wantForbidden := func(holder, user string) {
		s.wantProblem(call(s.token(holder), user), http.StatusForbidden, client.CodeForbidden, "")
	}
	if slices.ContainsFunc(documented.Security, func(scheme map[string]any) bool { return scheme["userToken"] != nil }) {
		s.wantStatus(call(s.token("bo"), "bo"), http.StatusOK)
		isRead, namesUser := strings.HasPrefix(route, "GET "), strings.Contains(route, "{user_id}")
		if namesUser || namesUserInQuery || !isRead {
			wantForbidden("cy", "bo")
		}
		if isRead && !namesUser {
			wantForbidden("stranger", "stranger")
		}
		if !isRead && tokenBodies[route] == "" {
			s.t.Error("a token may write here")
		}
	} else {
		wantForbidden("bo", "bo")
		wantForbidden("ann", "ann")
	}
	if got := call(harness.APIKey, "bo"); got.status == http.StatusUnauthorized || got.status == http.StatusForbidden || got.status >= 500 {
		s.t.Errorf("the API key got %d %s", got.status, got.body)
	}
}
