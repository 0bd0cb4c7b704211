package httpapi

import (
	"context"
	"net/http"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

const defaultTokenSeconds, maxTokenSeconds = 3600, 30 * 24 * 3600

// TokenRequest asks for a user token.
type TokenRequest struct {
	UserID    string `json:"user_id" example:"bob"`
	ExpiresIn *int   `json:"expires_in,omitzero" minimum:"1" maximum:"2592000" doc:"Seconds; 3600 by default." example:"3600"`
}

// Token lets one user call the API from their own device.
type Token struct {
	Token     string    `json:"token" doc:"An HS256 JWT with sub and exp."`
	UserID    string    `json:"user_id" example:"bob"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (s *Server) tokenRoutes() []route {
	return []route{endpoint(route{
		method: http.MethodPost, path: "/v1/tokens", status: http.StatusCreated, id: "createToken", summary: "Make a user token",
		description: "You can also sign tokens yourself, with the token secret.",
	}, s.createToken)}
}

func (s *Server) createToken(_ context.Context, _ call, in *TokenRequest) (Token, error) {
	if err := packet.CheckUserID("user_id", in.UserID); err != nil {
		return Token{}, err
	}
	seconds := defaultTokenSeconds
	orDefault(&seconds, in.ExpiresIn)
	if err := problem.CheckRange("expires_in", seconds, 1, maxTokenSeconds); err != nil {
		return Token{}, err
	}
	token, expiresAt, err := s.Auth.Issue(in.UserID, time.Duration(seconds)*time.Second)
	return Token{Token: token, UserID: in.UserID, ExpiresAt: shown(expiresAt)}, err
}
