package split

import (
	"errors"
	"math"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRefusalNamesTheFieldAndTheCause(t *testing.T) {
	tests := []struct {
		name         string
		spec         Spec
		field, cause string
	}{
		{"unknown method", Spec{"fair", 100, 10, 1, 0}, "split", `"fair"`},
		{"no money", Spec{Equal, 0, 1, 1, 0}, "amount", "is 0"},
		{"too much money", Spec{Equal, MaxAmount + 1, 1, 1, 0}, "amount", "9007199254740991"},
		{"no shares", Spec{Equal, 100, 0, 1, 0}, "count", "is 0"},
		{"too many shares", Spec{Equal, MaxAmount, MaxCount + 1, 1, 0}, "count", "10000000"},
		{"10 among 15", Spec{DoubleMean, 10, 15, 1, 0}, "amount", "count of 15"},
		{"minimum of nothing", Spec{Equal, 100, 10, 0, 0}, "min_amount", "at least 1"},
		{"minimum above the mean", Spec{Equal, 109, 10, 11, 0}, "min_amount", "at most 10"},
		{"minimum that overflows", Spec{Equal, MaxAmount, 4, 1 << 62, 0}, "min_amount", "at most"},
		{"maximum below the mean", Spec{Equal, 101, 10, 1, 10}, "max_amount", "at least 11"},
		{"negative maximum", Spec{Equal, 100, 10, 1, -1}, "max_amount", "is -1"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := test.spec.Shares()
			refusal, ok := errors.AsType[*Error](err)
			if !ok || refusal.Field != test.field || !strings.Contains(refusal.Reason, test.cause) {
				t.Errorf("got %v, want an error on %s that says %q", err, test.field, test.cause)
			}
		})
	}
}

func TestBoundsAreRefusedOnlyWhenNoSharesCouldMeetThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := Spec{
			Method: rapid.SampledFrom(Methods).Draw(t, "method"),
			Amount: rapid.Int64Range(1, MaxAmount).Draw(t, "amount"),
			Count:  rapid.IntRange(1, MaxCount).Draw(t, "count"),
			Min:    rapid.Int64Range(1, math.MaxInt64).Draw(t, "min"),
			Max:    rapid.Int64Range(1, math.MaxInt64).Draw(t, "max"),
		}
		compareTotal := func(share int64) int {
			total := new(big.Int).Mul(big.NewInt(share), big.NewInt(int64(spec.Count)))
			return total.Cmp(big.NewInt(spec.Amount))
		}
		possible := compareTotal(spec.Min) <= 0 && compareTotal(spec.Max) >= 0
		if err := spec.Validate(); (err == nil) != possible {
			t.Fatalf("%+v: possible is %t, but Validate says %v", spec, possible, err)
		}
	})
}
