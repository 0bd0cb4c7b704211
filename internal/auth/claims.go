package auth

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

const (
	audience = "hongbao"
	// nbfLeeway allows for a signer whose clock is ahead of this node's.
	nbfLeeway = time.Minute
	// maxUnixSeconds is over 30,000 years ahead, while every date since 2001 passes it in milliseconds.
	maxUnixSeconds = 1e12
)

// readClaims checks the claims of a token whose signature is good, except whether it has expired.
func readClaims(claims jwt.MapClaims, now time.Time) (token, error) {
	user, subErr := subject(claims)
	expiresAt, expErr := unixTime(claims, "exp")
	if err := cmp.Or(subErr, expErr, checkNotBefore(claims, now), checkAudience(claims)); err != nil {
		return token{}, problem.New(problem.Unauthorized, "Authorization: the token's %v", err)
	}
	return token{user, expiresAt}, nil
}

func subject(claims jwt.MapClaims) (string, error) {
	user, err := claims.GetSubject()
	if err != nil {
		return "", problem.Invalid("sub", "must be a string; put a numeric id in quotes")
	}
	return user, packet.CheckUserID("sub", user)
}

func unixTime(claims jwt.MapClaims, name string) (int64, error) {
	if claims[name] == nil {
		return 0, problem.Invalid(name, "is required")
	}
	seconds, err := strconv.ParseFloat(fmt.Sprint(claims[name]), 64) // some signers put the number in quotes
	switch {
	case err == nil && 0 <= seconds && seconds < maxUnixSeconds:
		return int64(seconds), nil
	case seconds >= maxUnixSeconds:
		return 0, problem.Invalid(name, "is too large; it must be in seconds since 1970, not milliseconds")
	default:
		return 0, problem.Invalid(name, "must be a number of seconds since 1970")
	}
}

func checkNotBefore(claims jwt.MapClaims, now time.Time) error {
	if claims["nbf"] == nil {
		return nil
	}
	notBefore, err := unixTime(claims, "nbf")
	if err == nil && notBefore > now.Add(nbfLeeway).Unix() {
		return problem.Invalid("nbf", "is %d seconds ahead of this server's clock", notBefore-now.Unix())
	}
	return err
}

// checkAudience keeps out a token that was signed with the same secret for another service.
func checkAudience(claims jwt.MapClaims) error {
	if claims["aud"] == nil {
		return nil
	}
	names, err := claims.GetAudience()
	if err != nil || !slices.Contains(names, audience) {
		return problem.Invalid("aud", "must name %q, or be left out", audience)
	}
	return nil
}
