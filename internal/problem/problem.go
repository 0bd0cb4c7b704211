// Package problem holds the refusals that callers may see. Any other error is ours.
package problem

import (
	"errors"
	"fmt"
)

// Code is the stable, machine-readable name of a refusal.
type Code string

// The codes of the API.
const (
	InvalidRequest      Code = "invalid_request"
	Unauthorized        Code = "unauthorized"
	TokenExpired        Code = "token_expired"
	Forbidden           Code = "forbidden"
	NotFound            Code = "not_found"
	TooLarge            Code = "too_large"
	RateLimited         Code = "rate_limited"
	InsufficientFunds   Code = "insufficient_funds"
	LimitExceeded       Code = "limit_exceeded"
	WrongState          Code = "wrong_state"
	IdempotencyConflict Code = "idempotency_conflict"
	Unavailable         Code = "unavailable"
)

// Error is a refusal whose detail is safe to show to the caller.
type Error struct {
	Code   Code
	Detail string
}

func (e *Error) Error() string { return e.Detail }

// New makes a refusal.
func New(code Code, format string, args ...any) error {
	return &Error{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Invalid refuses one field of a request.
func Invalid(field, format string, args ...any) error {
	return &Error{Code: InvalidRequest, Detail: field + ": " + fmt.Sprintf(format, args...)}
}

// Is reports whether err is a refusal with the given code.
func Is(err error, code Code) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Code == code
}

// Within puts the field that a refusal names inside another, as in grabs[3].user_id.
func Within(outer string, err error) error {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return &Error{Code: refusal.Code, Detail: outer + "." + refusal.Detail}
	}
	return err
}

// CheckRange refuses an integer field outside low..high.
func CheckRange(field string, value, low, high int) error {
	if value < low || value > high {
		return Invalid(field, "must be an integer from %d to %d", low, high)
	}
	return nil
}
