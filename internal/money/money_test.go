package money_test

import (
	"maps"
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"hongbao/internal/money"
	"hongbao/internal/problem"
)

func TestTotalAgreesWithBigIntegers(t *testing.T) {
	amounts := rapid.OneOf(rapid.Int64(), rapid.SampledFrom([]int64{math.MaxInt64, math.MinInt64, money.LowMask, money.MaxAmount, 1, -1}))
	rapid.Check(t, func(t *rapid.T) {
		total, want := money.Total{}, new(big.Int)
		for _, amount := range rapid.SliceOf(amounts).Draw(t, "amounts") {
			total = total.Add(amount)
			want.Add(want, big.NewInt(amount))
			encoded, err := total.MarshalJSON()
			if err != nil || string(encoded) != want.String() || total.Negative() != (want.Sign() < 0) ||
				total.Exceeds(money.MaxAmount) != (want.Cmp(big.NewInt(money.MaxAmount)) > 0) {
				t.Fatalf("%#v does not behave as %s", total, want)
			}
		}
	})
}

func TestAmountsRunFromOneToTheLargestExactJSONInteger(t *testing.T) {
	for amount, valid := range map[int64]bool{math.MinInt64: false, 0: false, 1: true, 1<<53 - 1: true, 1 << 53: false} {
		if err := money.CheckAmount("amount", amount); (err == nil) != valid {
			t.Errorf("%d gave %v", amount, err)
		}
	}
}

func TestCurrenciesAreParsedOrRefused(t *testing.T) {
	got, err := money.ParseCurrencies([]string{"CNY:2", " pts : 0 "})
	if err != nil || !maps.Equal(got, money.Currencies{"CNY": 2, "PTS": 0}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, bad := range [][]string{{""}, {"CNY"}, {"C:2"}, {"CNY:10"}, {"CNY:-1"}, {"ABCDEFGHIJKLMNOPQ:2"}, {"CNY:2", "cny:0"}} {
		if _, err := money.ParseCurrencies(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestOnlyConfiguredCurrenciesResolve(t *testing.T) {
	for code, want := range map[string]string{"": "CNY", "pts": "PTS", "USD": ""} {
		got, err := money.Currencies{"CNY": 2, "PTS": 0}.Resolve(code)
		if got != want || problem.Is(err, problem.InvalidRequest) != (want == "") {
			t.Errorf("%q gave %q, %v", code, got, err)
		}
	}
	if got, err := (money.Currencies{"PTS": 0}).Resolve(""); err == nil {
		t.Errorf("the default resolved to %q on a server without it", got)
	}
}
