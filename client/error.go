package client

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// The codes that an Error can carry.
const (
	CodeInvalidRequest      = "invalid_request"
	CodeUnauthorized        = "unauthorized"
	CodeTokenExpired        = "token_expired"
	CodeForbidden           = "forbidden"
	CodeNotFound            = "not_found"
	CodeTooLarge            = "too_large"
	CodeRateLimited         = "rate_limited"
	CodeInsufficientFunds   = "insufficient_funds"
	CodeLimitExceeded       = "limit_exceeded"
	CodeWrongState          = "wrong_state"
	CodeIdempotencyConflict = "idempotency_conflict"
	CodeUnavailable         = "unavailable"
)

// Error is the server's refusal, an RFC 9457 problem.
// Code is empty when something else answered, such as a proxy.
type Error struct {
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

func (e *Error) Error() string {
	if e.Code == "" {
		return fmt.Sprintf("HTTP %d: %s", e.Status, e.Detail)
	}
	return fmt.Sprintf("%s (HTTP %d): %s", e.Code, e.Status, e.Detail)
}

func parseProblem(status int, body []byte) *Error {
	var problem Error
	if err := json.Unmarshal(body, &problem); err != nil || problem.Code == "" {
		problem = Error{Detail: http.StatusText(status)}
	}
	problem.Status = status
	return &problem
}
