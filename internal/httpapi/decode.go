package httpapi

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"hongbao/internal/problem"
)

// unparsableError is a body that is not JSON.
type unparsableError struct{ error }

// decode reads the body strictly, whatever its Content-Type says. An empty one is an empty object.
func (c call) decode(into any) error {
	body := bytes.TrimSpace(bytes.TrimPrefix(c.Request().Body(), []byte("\uFEFF")))
	if len(body) == 0 {
		return nil
	}
	err := json.Unmarshal(body, into, json.RejectUnknownMembers(true))
	if err == nil {
		return nil
	}
	// Decoding stops at the first fault, which may come before the one that makes the text unparsable.
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](json.Unmarshal(body, new(jsontext.Value))); ok {
		return unparsableError{fmt.Errorf("%s: is not valid JSON at byte %d: %w", fieldName(syntax.JSONPointer), syntax.ByteOffset, syntax.Err)}
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return unparsableError{err}
	case errors.Is(err, json.ErrUnknownName):
		return problem.Invalid(fieldName(semantic.JSONPointer), "is not a field of this request")
	default:
		return problem.Invalid(fieldName(semantic.JSONPointer), "must be %s", expected(semantic.GoType))
	}
}

// fieldName turns /grabs/3/user_id into grabs[3].user_id.
func fieldName(pointer jsontext.Pointer) string {
	const maxLength = 80
	var name strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil {
			name.WriteString("[" + token + "]")
		} else {
			name.WriteString("." + token)
		}
		if name.Len() > maxLength {
			break
		}
	}
	if name.Len() == 0 {
		return "body"
	}
	return fmt.Sprintf("%.*s", maxLength, strings.TrimPrefix(name.String(), "."))
}

func expected(t reflect.Type) string {
	switch {
	case t == nil:
		return "of another type"
	case t == reflect.TypeFor[time.Time]():
		return `an RFC 3339 time with its offset, such as "2027-02-05T20:00:00+08:00"`
	case t.Kind() == reflect.Int || t.Kind() == reflect.Int64:
		return "an integer within range, without a fraction, an exponent or quotes"
	case t.Kind() == reflect.Float64:
		return "a number"
	case t.Kind() == reflect.String:
		return "a string, in quotes"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Slice:
		return "an array"
	default:
		return "an object"
	}
}
