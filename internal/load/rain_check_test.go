package load

import (
	"cmp"
	"strings"
	"testing"
	"time"
)

func TestRainCheckNamesTheBrokenRule(t *testing.T) {
	const s = time.Second
	type drops = map[string][]int
	for want, books := range map[string]rainBooks{
		"":                  {paidAt: []time.Duration{s, 4 * s, 9 * s}, dropsWon: drops{"a": {1, 2}, "b": {1}}},
		"a budget of 3":     {paidAt: []time.Duration{s, 4 * s, 9 * s, 11 * s}},
		"released only 1":   {paidAt: []time.Duration{s, 2 * s}},
		"past the cap of 2": {dropsWon: drops{"a": {1, 2, 3}}},
		"paid twice":        {dropsWon: drops{"a": {4, 4}}},
	} {
		books.shares, books.maxWins, books.duration = 3, 2, 10*s
		err := cmp.Or(books.checkRelease(), books.checkUsers())
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
