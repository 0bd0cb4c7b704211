package packet

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"hongbao/internal/problem"
)

// MaxUserIDBytes bounds a user id.
const MaxUserIDBytes = 128

// CheckUserID refuses what cannot name a user. "." and ".." would not survive in a URL path.
func CheckUserID(field, id string) error {
	switch {
	case id == "":
		return problem.Invalid(field, "is required")
	case len(id) > MaxUserIDBytes:
		return problem.Invalid(field, "has %d bytes; the limit is %d", len(id), MaxUserIDBytes)
	case id == "." || id == "..":
		return problem.Invalid(field, `must not be "." or ".."`)
	}
	return CheckLabel(field, id, MaxUserIDBytes)
}

// CheckCampaign refuses what cannot be a campaign's label, which may be empty.
func CheckCampaign(label string) error {
	const maxCharacters = 100
	if label == "." || label == ".." {
		return problem.Invalid("campaign", `must not be "." or ".."`)
	}
	return CheckLabel("campaign", label, maxCharacters)
}

// CheckLabel refuses a one-line text that is too long, or that some store could not hold.
func CheckLabel(field, text string, maxCharacters int) error {
	return checkText(field, text, maxCharacters, unicode.IsControl)
}

// checkMessage is CheckLabel for a text that may have tabs and several lines.
func checkMessage(field, text string, maxCharacters int) error {
	return checkText(field, text, maxCharacters, func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t'
	})
}

func checkText(field, text string, maxCharacters int, forbidden func(rune) bool) error {
	switch {
	case !utf8.ValidString(text):
		return problem.Invalid(field, "is not valid UTF-8")
	case len(text) > maxCharacters && utf8.RuneCountInString(text) > maxCharacters:
		return problem.Invalid(field, "has %d characters; the limit is %d", utf8.RuneCountInString(text), maxCharacters)
	case strings.ContainsFunc(text, forbidden):
		return problem.Invalid(field, "must not contain control characters")
	}
	return nil
}
