package money

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hongbao/internal/problem"
)

// DefaultCurrency applies when a request names none.
const DefaultCurrency = "CNY"

// Currencies maps each accepted code to its decimal places.
type Currencies map[string]int

var currencyPattern = regexp.MustCompile(`^([A-Z][A-Z0-9_]{1,15})\s*:\s*([0-9])$`)

// ParseCurrencies reads entries such as "CNY:2".
func ParseCurrencies(entries []string) (Currencies, error) {
	currencies := Currencies{}
	for _, entry := range entries {
		match := currencyPattern.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(entry)))
		if match == nil {
			return nil, fmt.Errorf("%q is not a code of 2 to 16 letters or digits with its decimal places, such as CNY:2", entry)
		}
		if _, repeated := currencies[match[1]]; repeated {
			return nil, fmt.Errorf("%s is listed twice", match[1])
		}
		currencies[match[1]], _ = strconv.Atoi(match[2])
	}
	return currencies, nil
}

// Resolve returns the configured code that a request means.
func (c Currencies) Resolve(code string) (string, error) {
	if code = strings.ToUpper(code); code == "" {
		code = DefaultCurrency
	}
	if _, ok := c[code]; !ok {
		return "", problem.Invalid("currency", "%.20q is not one of this server's: %s",
			code, strings.Join(slices.Sorted(maps.Keys(c)), ", "))
	}
	return code, nil
}
