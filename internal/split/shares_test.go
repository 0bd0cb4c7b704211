package split

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// checkedShares splits with a fixed seed, and fails unless the count, sum and bounds are right.
func checkedShares(t rapid.TB, spec Spec, seed uint64) []int64 {
	t.Helper()
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	shares, err := spec.sharesFrom(key)
	if err != nil {
		t.Fatalf("%+v: %v", spec, err)
	}
	var sum int64
	for _, share := range shares {
		if share < spec.Min || share > spec.Amount || (spec.Max != 0 && share > spec.Max) {
			t.Fatalf("%+v: a share of %d is out of bounds", spec, share)
		}
		sum += share
	}
	if len(shares) != spec.Count || sum != spec.Amount {
		t.Fatalf("%+v: got %d shares that add up to %d", spec, len(shares), sum)
	}
	return shares
}

func forEachMethod(t *testing.T, methods []Method, test func(*testing.T, Method)) {
	t.Helper()
	for _, method := range methods {
		t.Run(string(method), func(t *testing.T) { test(t, method) })
	}
}

func methodsExcept(excluded ...Method) []Method {
	return slices.DeleteFunc(slices.Clone(Methods), func(m Method) bool { return slices.Contains(excluded, m) })
}

func tally(shares []int64) map[int64]int {
	counts := map[int64]int{}
	for _, share := range shares {
		counts[share]++
	}
	return counts
}

func TestSharesAddUpAndKeepTheirBounds(t *testing.T) {
	forEachMethod(t, Methods, func(t *testing.T, method Method) {
		rapid.Check(t, func(t *rapid.T) {
			count := rapid.Int64Range(1, 3000).Draw(t, "count")
			amount := rapid.Int64Range(count, MaxAmount).Draw(t, "amount")
			tightest := divideUp(amount, count)
			spec := Spec{method, amount, int(count),
				rapid.Int64Range(1, amount/count).Draw(t, "min"),
				rapid.OneOf(rapid.Just[int64](0), rapid.Int64Range(tightest, 3*tightest), rapid.Int64Min(tightest)).Draw(t, "max"),
			}
			checkedShares(t, spec, rapid.Uint64().Draw(t, "seed"))
		})
	})
}

func TestEverySmallPacketAddsUpAndKeepsItsBounds(t *testing.T) {
	forEachMethod(t, Methods, func(t *testing.T, method Method) {
		for count := int64(1); count <= 6; count++ {
			for amount := count; amount <= 24; amount++ {
				for least := int64(1); least <= amount/count; least++ {
					for most := divideUp(amount, count); most <= amount; most++ {
						checkedShares(t, Spec{method, amount, int(count), least, most}, uint64(amount*most))
					}
				}
			}
		}
	})
}

func TestLargestAmountDoesNotOverflow(t *testing.T) {
	forEachMethod(t, Methods, func(t *testing.T, method Method) {
		for _, count := range []int{1, 2, 3, 5000} {
			for _, most := range []int64{0, divideUp(MaxAmount, int64(count)), MaxAmount, math.MaxInt64} {
				checkedShares(t, Spec{method, MaxAmount, count, 1, most}, 1)
			}
		}
	})
}

func TestEqualSharesDifferByOneAtMost(t *testing.T) {
	tests := []struct {
		amount int64
		want   []int64
	}{
		{100, []int64{33, 33, 34}},
		{100, slices.Concat(slices.Repeat([]int64{5}, 8), slices.Repeat([]int64{6}, 10))},
	}
	for _, test := range tests {
		got := checkedShares(t, Spec{Equal, test.amount, len(test.want), 1, 0}, 1)
		if slices.Sort(got); !slices.Equal(got, test.want) {
			t.Errorf("got %v, want %v", got, test.want)
		}
	}
}

func TestOneUnitEachWhenThereIsNoMore(t *testing.T) {
	forEachMethod(t, Methods, func(t *testing.T, method Method) {
		for _, count := range []int{2, 3, 100} {
			if got := checkedShares(t, Spec{method, int64(count), count, 1, 0}, 1); slices.Max(got) != 1 {
				t.Errorf("%d among %d: got %v", count, count, got)
			}
		}
	})
}

func TestMaximumHoldsForTheLastShareToo(t *testing.T) {
	forEachMethod(t, Methods, func(t *testing.T, method Method) {
		for seed := range uint64(200) {
			checkedShares(t, Spec{method, 2000, 100, 1, 500}, seed)
		}
	})
}

func TestSharesDoNotPileUpAtABound(t *testing.T) {
	check := func(t *testing.T, spec Spec, bound int64) {
		t.Helper()
		for seed := range uint64(20) {
			if piled := tally(checkedShares(t, spec, seed))[bound]; piled > spec.Count/6 {
				t.Fatalf("%+v: %d shares are exactly %d", spec, piled, bound)
			}
		}
	}
	// Wild leaves most shares at the minimum by definition.
	forEachMethod(t, methodsExcept(Wild), func(t *testing.T, method Method) {
		check(t, Spec{method, 100_000, 1000, 90, 0}, 90)
	})
	forEachMethod(t, Methods, func(t *testing.T, method Method) {
		check(t, Spec{method, 100_000, 1000, 1, 110}, 110)
	})
}

func TestNoPlaceInTheQueueIsBetter(t *testing.T) {
	const count, packets = 5, 5000
	forEachMethod(t, methodsExcept(WeChat), func(t *testing.T, method Method) {
		for _, most := range []int64{0, 300} {
			var total, luckiest [count]float64
			for seed := range uint64(packets) {
				shares := checkedShares(t, Spec{method, 1001, count, 1, most}, seed)
				best := slices.Max(shares)
				ties := float64(tally(shares)[best])
				for place, share := range shares {
					total[place] += float64(share)
					if share == best {
						luckiest[place] += 1 / ties
					}
				}
			}
			for place := range count {
				mean, luck := total[place]/packets, luckiest[place]/packets
				if math.Abs(mean-200.2) > 15 || math.Abs(luck-0.2) > 0.025 {
					t.Errorf("max %d: place %d gets %.1f on average, and the most in %.3f of packets", most, place, mean, luck)
				}
			}
		}
	})
}

func TestFirstOfThreeSharesOfNinetyCoversExactlyTheStatedRange(t *testing.T) {
	tests := []struct {
		method    Method
		draw      func(*rand.Rand, turn) int64
		low, high int64
	}{
		{DoubleMean, drawDoubleMean, 1, 59},
		{UnderMean, drawUnderMean, 1, 30},
		{Wild, drawWild, 1, 88},
		{WeChat, drawWeChat, 3, 59},
	}
	for _, test := range tests {
		random := rand.New(rand.NewChaCha8([32]byte{}))
		first := pot{spare: 87, limit: 87}.turnBefore(2)
		shares := make([]int64, 5000)
		for i := range shares {
			shares[i] = 1 + test.draw(random, first)
		}
		low, high, distinct := slices.Min(shares), slices.Max(shares), int64(len(tally(shares)))
		if low != test.low || high != test.high || distinct != high-low+1 {
			t.Errorf("%s: got %d values from %d to %d, want all from %d to %d", test.method, distinct, low, high, test.low, test.high)
		}
	}
}

func TestLineCutMakesEveryDivisionEquallyLikely(t *testing.T) {
	tests := []struct {
		name      string
		spec      Spec
		divisions int
	}{
		{"crowded line", Spec{LineCut, 9, 4, 1, 0}, 56},
		{"sparse line", Spec{LineCut, 48, 3, 1, 0}, 1081},
		{"with a maximum", Spec{LineCut, 12, 4, 1, 4}, 31},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			const expected = 40
			seen := map[string]float64{}
			for seed := range test.divisions * expected {
				seen[fmt.Sprint(checkedShares(t, test.spec, uint64(seed)))]++
			}
			var chiSquared float64
			for _, times := range seen {
				chiSquared += (times - expected) * (times - expected) / expected
			}
			freedom := float64(test.divisions - 1)
			if len(seen) != test.divisions || chiSquared > freedom+4*math.Sqrt(2*freedom) {
				t.Errorf("saw %d of %d divisions, with chi-squared %.0f", len(seen), test.divisions, chiSquared)
			}
		})
	}
}

func TestPacketsAreNotSplitAlike(t *testing.T) {
	spec := Spec{DoubleMean, MaxAmount, 10, 1, 0}
	first, _ := spec.Shares()
	second, _ := spec.Shares()
	if slices.Equal(first, second) {
		t.Errorf("two packets got the same shares: %v", first)
	}
}

func TestLargePacketTakesAboutEightBytesAShare(t *testing.T) {
	const count = 100_000
	forEachMethod(t, Methods, func(t *testing.T, method Method) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		checkedShares(t, Spec{method, crowdedLine * count, count, 1, 30}, 1)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 9*count {
			t.Errorf("allocated %d bytes for %d shares", allocated, count)
		}
	})
}

func BenchmarkShares(b *testing.B) {
	for _, method := range Methods {
		for _, count := range []int{10, MaxCount} {
			for _, most := range []int64{0, 150} {
				b.Run(fmt.Sprintf("%s/count=%d/max=%d", method, count, most), func(b *testing.B) {
					for b.Loop() {
						if _, err := (Spec{method, 100 * int64(count), count, 1, most}).Shares(); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}
