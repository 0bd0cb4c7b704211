package split

import "math/rand/v2"

// turn is what the next draw may take. Any extra from low to high leaves the later shares a way to
// meet the bounds, and low <= mean <= high.
type turn struct{ low, mean, high int64 }

// drawInTurn draws each extra from what the earlier ones left. The last takes the rest.
func (p pot) drawInTurn(extras []int64, random *rand.Rand, draw func(*rand.Rand, turn) int64) {
	last := len(extras) - 1
	for i := range last {
		extras[i] = draw(random, p.turnBefore(int64(last-i)))
		p.spare -= extras[i]
	}
	extras[last] = p.spare
}

func (p pot) turnBefore(others int64) turn {
	t := turn{mean: p.spare / (others + 1), high: min(p.spare, p.limit)}
	// A limit close above the mean raises the bottom by as much. Otherwise the early shares would
	// run low, and the late ones would all be forced up to the limit.
	t.low = max(0, 2*t.mean-p.limit)
	if p.limit <= p.spare/others {
		t.low = max(t.low, p.spare-others*p.limit) // what the others cannot hold
	}
	return t
}

func drawDoubleMean(random *rand.Rand, t turn) int64 {
	return between(random, t.low, min(t.high, 2*t.mean))
}

func drawUnderMean(random *rand.Rand, t turn) int64 {
	return between(random, t.low, t.mean)
}

func drawWild(random *rand.Rand, t turn) int64 {
	return between(random, t.low, t.high)
}

// drawWeChat follows a rule that is stated in shares from 0, and a share of 0 is an extra of -1.
func drawWeChat(random *rand.Rand, t turn) int64 {
	drawn := between(random, t.low-1, min(t.high, 2*t.mean))
	tenthOfMean := (t.mean+1)/10 - 1
	return max(drawn, t.low, tenthOfMean)
}
