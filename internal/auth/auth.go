// Package auth tells who is calling: the integrator's server with an API key, or one user with a token.
package auth

import (
	"crypto/subtle"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/maypok86/otter/v2"

	"hongbao/internal/budget"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

const (
	maxTokenBytes   = 4096
	tokenCacheBytes = 96 << 20
	tokenCacheLife  = 5 * time.Minute
)

var (
	errMissing = problem.New(problem.Unauthorized, "Authorization: send `Bearer` and the API key or a user token")
	errUnknown = problem.New(problem.Unauthorized, "Authorization: is neither the API key nor a user token signed with HS256 and this server's secret")
	errExpired = problem.New(problem.TokenExpired, "Authorization: the token has expired")
)

// Caller is who made a request. The zero value may do nothing.
type Caller struct {
	Server bool   // holds the API key, and acts for any user
	User   string // holds this user's token
}

// ActAs returns the user that a request is about. A token's own user may be left out.
func (c Caller) ActAs(field, user string) (string, error) {
	switch {
	case c.Server:
		return user, packet.CheckUserID(field, user)
	case c.User != "" && (user == "" || user == c.User):
		return c.User, nil
	default:
		return "", problem.New(problem.Forbidden, "%s: a user token acts only for its own user", field)
	}
}

// Authenticator checks credentials.
type Authenticator struct {
	keys    [][]byte
	secrets jwt.VerificationKeySet
	parser  *jwt.Parser
	now     func() time.Time
	// verified spares a crowd's tokens a second parse, which would cost more than the grab.
	verified *otter.Cache[string, token]
}

type token struct {
	user      string
	expiresAt int64 // Unix seconds
}

// New accepts any of the keys and secrets, so that they can be rotated. It signs with the first secret.
func New(apiKeys, tokenSecrets []string, now func() time.Time) *Authenticator {
	a := &Authenticator{
		now:    now,
		parser: jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithoutClaimsValidation()), // see readClaims
		verified: otter.Must(&otter.Options[string, token]{
			MaximumWeight:    budget.TokenCache.AtMost(tokenCacheBytes),
			Weigher:          func(text string, t token) uint32 { return uint32(128 + len(text) + len(t.user)) },
			ExpiryCalculator: otter.ExpiryWriting[string, token](tokenCacheLife),
		}),
	}
	for _, key := range apiKeys {
		a.keys = append(a.keys, []byte(key))
	}
	for _, secret := range tokenSecrets {
		a.secrets.Keys = append(a.secrets.Keys, []byte(secret))
	}
	return a
}

// IsKey reports whether a credential is an API key.
func (a *Authenticator) IsKey(credential []byte) bool {
	for _, key := range a.keys {
		if subtle.ConstantTimeCompare(key, credential) == 1 {
			return true
		}
	}
	return false
}

// User finds whose token this is.
func (a *Authenticator) User(credential []byte) (string, error) {
	if len(credential) == 0 {
		return "", errMissing
	}
	if len(credential) > maxTokenBytes {
		return "", errUnknown
	}
	text := string(credential)
	t, known := a.verified.GetIfPresent(text)
	if !known {
		var err error
		if t, err = a.verify(text); err != nil {
			return "", err
		}
		a.verified.Set(text, t)
	}
	if a.now().Unix() >= t.expiresAt {
		return "", errExpired
	}
	return t.user, nil
}

func (a *Authenticator) verify(text string) (token, error) {
	claims := jwt.MapClaims{}
	_, err := a.parser.ParseWithClaims(text, claims, func(*jwt.Token) (any, error) { return a.secrets, nil })
	if err != nil {
		return token{}, errUnknown
	}
	return readClaims(claims, a.now())
}

// Issue signs a token that lasts at least the given time.
func (a *Authenticator) Issue(user string, life time.Duration) (text string, expiresAt time.Time, err error) {
	expiresAt = a.now().Add(life + time.Second - 1).Truncate(time.Second)
	claims := jwt.RegisteredClaims{Subject: user, ExpiresAt: jwt.NewNumericDate(expiresAt)}
	text, err = jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(a.secrets.Keys[0])
	return text, expiresAt, err
}
