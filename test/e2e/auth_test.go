package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

// sign makes a token as an integrator's server would.
func (s *server) sign(method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
	s.t.Helper()
	token, err := jwt.NewWithClaims(method, claims).SignedString(key)
	s.must(err)
	return token
}

func (s *server) signFor(user, secret string) string {
	s.t.Helper()
	return s.sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"sub": user, "exp": time.Now().Add(time.Hour).Unix()})
}

func (s *server) wantAccess(credential string, status int) {
	s.t.Helper()
	if got := s.raw("GET /v1/wallets/bo", "", "Authorization", "Bearer "+credential); got.status != status {
		s.t.Errorf("with %q: got %d %s, want %d", credential, got.status, got.body, status)
	}
}

func (s *server) wrongCredentials() map[string]string {
	secret, inAnHour := []byte(harness.TokenSecret), time.Now().Add(time.Hour).Unix()
	good := jwt.MapClaims{"sub": "bo", "exp": inAnHour}
	return map[string]string{
		"shortened key":    harness.APIKey[:len(harness.APIKey)-1],
		"lengthened key":   harness.APIKey + "x",
		"the token secret": harness.TokenSecret,
		"another secret":   s.signFor("bo", harness.APIKey),
		"unsigned":         s.sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, good),
		"HS512":            s.sign(jwt.SigningMethodHS512, secret, good),
		"no expiry":        s.sign(jwt.SigningMethodHS256, secret, jwt.MapClaims{"sub": "bo"}),
		"no subject":       s.sign(jwt.SigningMethodHS256, secret, jwt.MapClaims{"exp": inAnHour}),
		"invalid subject":  s.signFor("b\x00o", harness.TokenSecret),
	}
}

func TestWrongCredentialIsRefused(t *testing.T) {
	withOpenPacket(t, func(s *server, id string) {
		for name, credential := range s.wrongCredentials() {
			s.run(name, func(_ *testing.T, s *server) {
				answer := s.raw("POST /v1/packets/"+id+"/grab", `{"user_id":"bo"}`, "Authorization", "Bearer "+credential)
				s.wantProblem(answer, http.StatusUnauthorized, client.CodeUnauthorized, "")
			})
		}
	})
}

func TestTokenStopsWorkingWhenItExpires(t *testing.T) {
	onOneStack(t, func(t *testing.T, s *server) {
		var token client.Token
		var err error
		withShortestLife(t, func(seconds int) bool {
			token, err = s.api.Token(t.Context(), client.TokenRequest{UserID: "bo", ExpiresIn: seconds})
			s.must(err)
			_, err = s.as(token.Token).api.Wallet(t.Context(), "bo", "") // a server that remembers this must still look at the clock
			return err == nil || time.Now().Before(token.ExpiresAt)
		})
		s.must(err)

		time.Sleep(time.Until(token.ExpiresAt.Add(testenv.PollInterval)))

		_, err = s.as(token.Token).api.Wallet(t.Context(), "bo", "")
		wantRefusal(t, err, http.StatusUnauthorized, client.CodeTokenExpired)
	})
}

func TestTokenGrabsAndReadsAsItsUser(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		id := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 2, Split: "equal", Recipients: []string{"bo", "cy"}}).ID

		for user, token := range map[string]string{"bo": s.token("bo"), "cy": s.signFor("cy", harness.TokenSecret)} {
			phone := s.as(token)
			win := phone.wantGrab(id, "", client.Won)
			phone.wantGrab(id, user, client.AlreadyWon)
			phone.wantBalance(user, 50)
			phone.wantEntries(user, "claim 50")
			got, claims := phone.packet(id), phone.claims(id, 10)
			if win.UserID != user || got.Recipients != nil || len(claims) == 0 || claims[len(claims)-1].ClaimID != win.ClaimID {
				t.Errorf("%s won %+v, and sees %+v with %+v", user, win, got, claims)
			}
		}
		if got := s.packet(id).Recipients; len(got) != 2 {
			t.Errorf("the API key sees the recipients %q", got)
		}
	})
}

func TestTokenMayDoNothingElse(t *testing.T) {
	withOpenPacket(t, func(s *server, id string) {
		private := s.send(client.SendRequest{SenderID: "bo", Amount: 100, Count: 1, Recipients: []string{"cy"}}).ID
		token := s.token("ann")
		for route, body := range map[string]string{
			depositRoute:                             `{"amount":5}`,
			sendRoute:                                `{"sender_id":"ann","amount":5,"count":1}`,
			tokenRoute:                               `{"user_id":"ann"}`,
			batchRoute:                               `{"grabs":[{"packet_id":"` + id + `","user_id":"bo"}]}`,
			"POST /v1/wallets/ann/withdrawals":       `{"amount":5}`,
			"POST /v1/packets/" + id + "/grab":       `{"user_id":"bo"}`,
			"POST /v1/packets/" + id + "/cancel":     "",
			"GET /v1/wallets/bo":                     "",
			"GET /v1/wallets/Ann":                    "",
			"GET /v1/wallets/bo/entries":             "",
			"GET /v1/packets/" + private:             "",
			"GET /v1/packets/" + private + "/claims": "",
		} {
			s.run(route, func(_ *testing.T, s *server) {
				s.wantProblem(s.raw(route, body, "Authorization", "Bearer "+token), http.StatusForbidden, client.CodeForbidden, "")
			})
		}
		s.as(token).wantGrab(private, "", client.NotAllowed)
	})
}

func TestOldAndNewSecretsBothWorkDuringARotation(t *testing.T) {
	onOneStack(t, func(_ *testing.T, s *server) {
		oldKey, oldSecret, oldToken := harness.APIKey, harness.TokenSecret, s.token("bo")
		newKey, newSecret := "new-"+oldKey, "new-"+oldSecret

		s.Command.Env = []string{"HONGBAO_API_KEY=" + newKey + "," + oldKey, "HONGBAO_TOKEN_SECRET=" + newSecret + "," + oldSecret}
		s.Restart()
		newToken := s.token("bo")
		for _, credential := range []string{oldKey, newKey, oldToken, newToken} {
			s.wantAccess(credential, http.StatusOK)
		}

		s.Command.Env = []string{"HONGBAO_API_KEY=" + newKey, "HONGBAO_TOKEN_SECRET=" + newSecret}
		s.Restart()
		s.wantAccess(oldKey, http.StatusUnauthorized)
		s.wantAccess(oldToken, http.StatusUnauthorized)
		s.wantAccess(newKey, http.StatusOK)
		s.wantAccess(newToken, http.StatusOK)
	})
}

func TestSecretsAndURLsCanComeFromFiles(t *testing.T) {
	harness.Each(t, harness.Stacks, func(t *testing.T, storage *harness.Storage) {
		settings := map[string]string{"API_KEY": "second-" + harness.APIKey + "\n" + harness.APIKey, "TOKEN_SECRET": harness.TokenSecret}
		if storage.Redis != nil {
			settings["DATABASE_URL"], settings["REDIS_URL"] = storage.DatabaseURL, storage.Redis.URL()
		}
		command := harness.Command{Args: []string{"serve"}, Env: []string{"HONGBAO_LISTEN=127.0.0.1:0", "HONGBAO_DATA_DIR=" + storage.DataDir}}
		for name, value := range settings {
			file := filepath.Join(t.TempDir(), name)
			if err := os.WriteFile(file, []byte(value+"\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			command.Env = append(command.Env, "HONGBAO_"+name+"_FILE="+file)
		}
		s := newServer(t, storage, command.Listen(t))

		id := s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 2}).ID
		s.as(s.signFor("bo", harness.TokenSecret)).wantGrab(id, "", client.Won)
		s.wantAccess("second-"+harness.APIKey, http.StatusOK)

		storage.CheckBooks(t) // it finds a ledger only if the server used this database
		if storage.Redis != nil && storage.TellRedis(t, "DBSIZE") == int64(0) {
			t.Error("the server did not use Redis")
		}
	})
}

func TestTokenIsRefusedWithTheClaimThatIsWrong(t *testing.T) {
	onOneStack(t, func(_ *testing.T, s *server) {
		inAnHour := time.Now().Add(time.Hour)
		for _, test := range []struct {
			claim string
			value any
			cause string // empty: accepted
		}{
			{"exp", inAnHour.UnixMilli(), "not milliseconds"},
			{"exp", 1e30, "exp: is too large"},
			{"exp", "NaN", "exp: must be a number"},
			{"exp", nil, "exp: is required"},
			{"exp", 253402300799, ""}, // the end of the year 9999
			{"exp", fmt.Sprint(inAnHour.Unix()), ""},
			{"aud", "shop", "aud: must name"},
			{"aud", []string{}, "aud: must name"},
			{"aud", 7, "aud: must name"},
			{"aud", "hongbao", ""},
			{"aud", []string{"shop", "hongbao"}, ""},
			{"nbf", time.Now().Unix() + 50, ""},
			{"nbf", inAnHour.Unix(), "seconds ahead"},
			{"nbf", time.Now().UnixMilli(), "not milliseconds"},
			{"sub", 10001, "sub: must be a string"},
			{"sub", "", "sub: is required"},
			{"jti", 7, ""},
		} {
			s.run(fmt.Sprint(test.claim, "=", test.value), func(_ *testing.T, s *server) {
				claims := jwt.MapClaims{"sub": "bo", "exp": inAnHour.Unix()}
				claims[test.claim] = test.value
				token := s.sign(jwt.SigningMethodHS256, []byte(harness.TokenSecret), claims)
				answer := s.raw("GET /v1/wallets/bo", "", "Authorization", "Bearer "+token)
				if test.cause == "" {
					s.wantStatus(answer, http.StatusOK)
				} else {
					s.wantProblem(answer, http.StatusUnauthorized, client.CodeUnauthorized, test.cause)
				}
			})
		}
	})
}

func TestSendersTokenReadsAPacketThatItCannotGrab(t *testing.T) {
	onOneStack(t, func(t *testing.T, s *server) {
		order := client.SendRequest{SenderID: "ann", Amount: 100, Count: 2, Recipients: []string{"bo"}}
		id := s.send(order).ID
		order.ServerOnly = true
		serverOnly := s.send(order).ID
		s.wantGrab(id, "bo", client.Won)
		token := s.token("ann")
		phone := s.as(token)

		if got, claims := phone.packet(id), phone.claims(id, 10); got.Recipients != nil || len(claims) != 1 {
			t.Errorf("got %+v with %+v", got, claims)
		}
		var found client.List[client.Packet]
		body := fmt.Sprintf(`{"ids":[%q,%q]}`, id, serverOnly)
		s.decode(s.raw("POST /v1/packets/lookup", body, "Authorization", "Bearer "+token), &found)
		if len(found.Items) != 1 || found.Items[0].ID != id {
			t.Errorf("the lookup found %+v", found.Items)
		}
		phone.wantGrab(id, "", client.NotAllowed)
		_, err := phone.api.Packet(t.Context(), serverOnly, "")
		wantRefusal(t, err, http.StatusForbidden, client.CodeForbidden)
	})
}
