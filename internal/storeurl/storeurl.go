// Package storeurl reads the URLs of stores without ever showing a part of a password.
package storeurl

import (
	"errors"
	"net/url"
	"slices"
	"strings"
)

var errMalformed = errors.New("special characters in the password must be percent-encoded, " +
	"such as %40 for @, %2F for /, %3F for ? and %23 for #")

// textOptions are those whose value may well have an @.
var textOptions = []string{
	"user", "password", "sslpassword", "sentinel_username", "sentinel_password", "application_name", "client_name",
}

// Parse refuses a URL with an @ after its host. A password with an unescaped /, ? or # ends the host early,
// so that a part of it would be dialled, and shown in errors.
func Parse(address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	if err != nil { // the error would repeat the password
		return nil, errMalformed
	}
	afterHost := []string{parsed.Opaque, parsed.EscapedFragment()}
	if parsed.Scheme != "unix" {
		afterHost = append(afterHost, parsed.EscapedPath())
	}
	for option := range strings.SplitSeq(parsed.RawQuery, "&") {
		if name, _, _ := strings.Cut(option, "="); !slices.Contains(textOptions, name) {
			afterHost = append(afterHost, option)
		}
	}
	if strings.Contains(strings.Join(afterHost, ""), "@") {
		return nil, errMalformed
	}
	return parsed, nil
}

// Show is a URL without its user, password and options. It is empty if Parse refuses the URL.
func Show(address string) string {
	parsed, err := Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host + parsed.Path
}
