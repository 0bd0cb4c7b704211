package packet_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"hongbao/internal/packet"
)

var opening = time.Date(2027, 2, 5, 20, 0, 0, 0, time.FixedZone("Shanghai", 8*3600))

// rainOf has a fixed secret, so that its luck is the same in every run.
func rainOf(secret string, rain packet.Rain) *packet.Status {
	p := &packet.Packet{Count: 7, OpensAt: opening, ExpiresAt: opening.Add(rain.Duration() + packet.CatchWindow), Secret: []byte(secret), Rain: rain}
	return new(p.Fresh())
}

func dropOf(user, drop int) packet.Claimant {
	return packet.Claimant{User: fmt.Sprint("user-", user), Ticket: drop}
}

func tap(rain *packet.Status, who packet.Claimant, afterFall time.Duration) (packet.Step, packet.Outcome) {
	return rain.Decide(who, packet.Terms{IsCatch: true}, rain.DropAt(who).Add(afterFall).UTC())
}

func isLucky(rain *packet.Status, who packet.Claimant) bool {
	step, _ := tap(rain, who, 0)
	return step == packet.Take
}

func TestDropsAreEvenlySpacedAndTheCrowdIsSpreadOut(t *testing.T) {
	rain := rainOf("a", packet.Rain{Seconds: 30, Drops: 10, WinChance: 1})
	const crowd, interval = 10_000, 3 * time.Second
	var tenths [10]int
	for user := range crowd {
		first := rain.DropAt(dropOf(user, 0))
		offset := first.Sub(opening)
		if offset < 0 || offset >= interval {
			t.Fatalf("the first drop falls %s after the opening", offset)
		}
		tenths[10*offset/interval]++
		for drop := range 10 {
			if got := rain.DropAt(dropOf(user, drop)).Sub(first); got != time.Duration(drop)*interval {
				t.Fatalf("drop %d falls %s after the first", drop, got)
			}
		}
	}
	for _, users := range tenths {
		if users < 850 || users > 1150 {
			t.Fatalf("first drops in each tenth of the interval: %v", tenths)
		}
	}
}

func TestEveryDropFallsWithinTheRain(t *testing.T) {
	for _, shape := range [][2]int{{1, 1}, {1, packet.MaxDrops}, {7, 3}, {packet.MaxLifeSeconds, 1}, {packet.MaxLifeSeconds, packet.MaxDrops}} {
		rain := rainOf("a", packet.Rain{Seconds: shape[0], Drops: shape[1], WinChance: 1})
		for user := range 1000 {
			if at := rain.DropAt(dropOf(user, shape[1]-1)).Sub(opening); at < 0 || at >= rain.Rain.Duration() {
				t.Fatalf("%+v: the last drop falls at %s", rain.Rain, at)
			}
		}
	}
}

func TestDropKeepsItsLuckForFiveSecondsAndHidesItBefore(t *testing.T) {
	rain := rainOf("a", packet.Rain{Seconds: 30, Drops: 10, WinChance: 0.5})
	for user := range 200 {
		who := dropOf(user, user%10)
		inTime, late := fmt.Sprint(packet.Refuse, packet.Missed), fmt.Sprint(packet.Refuse, packet.Missed)
		if isLucky(rain, who) {
			inTime, late = fmt.Sprint(packet.Take, packet.Outcome("")), fmt.Sprint(packet.LookUp, packet.Missed)
		}
		for after, want := range map[time.Duration]string{
			-time.Nanosecond: fmt.Sprint(packet.Refuse, packet.NotOpen),
			time.Millisecond: inTime, 2 * time.Second: inTime, 5*time.Second - time.Nanosecond: inTime,
			5 * time.Second: late,
		} {
			if got := fmt.Sprint(tap(rain, who, after)); got != want {
				t.Fatalf("%v, %s after its fall: got %s, want %s", who, after, got, want)
			}
		}
	}
}

func TestLuckHasItsChanceAndIsIndependentOfOtherDropsUsersAndRains(t *testing.T) {
	const crowd = 20_000
	for _, chance := range []float64{0.01, 0.1, 0.5, 1} {
		shape := packet.Rain{Seconds: 30, Drops: 10, WinChance: chance}
		rain, other := rainOf("a", shape), rainOf("b", shape)
		wantShare := func(name string, want float64, also func(user int) bool) {
			hits := 0.0
			for user := range crowd {
				if isLucky(rain, dropOf(user, 0)) && also(user) {
					hits++
				}
			}
			if math.Abs(hits-want*crowd) > 4*math.Sqrt(crowd*want*(1-want)) {
				t.Errorf("at a chance of %v, %v of %d are %s", chance, hits, crowd, name)
			}
		}
		wantShare("lucky", chance, func(int) bool { return true })
		wantShare("lucky with the next drop too", chance*chance, func(user int) bool { return isLucky(rain, dropOf(user, 1)) })
		wantShare("lucky beside the next user", chance*chance, func(user int) bool { return isLucky(rain, dropOf(user+1, 0)) })
		wantShare("lucky in another rain too", chance*chance, func(user int) bool { return isLucky(other, dropOf(user, 0)) })
	}
}

func TestSharesAreReleasedEvenlyAndRoundedUp(t *testing.T) {
	rain := rainOf("a", packet.Rain{Seconds: 70, Drops: 1, WinChance: 1})
	for elapsed, want := range map[time.Duration]int{
		-time.Hour: 0, 0: 0, time.Millisecond: 1, 10 * time.Second: 1, 10*time.Second + time.Millisecond: 2, 70 * time.Second: 7, time.Hour: 7,
	} {
		if got := rain.Released(opening.Add(elapsed)); got != want {
			t.Errorf("after %s: %d of 7 are released, want %d", elapsed, got, want)
		}
	}
	rain.Count, rain.Rain.Seconds = packet.MaxCount, packet.MaxLifeSeconds
	if got := rain.Released(opening.Add(rain.Rain.Duration() / 2)); got != packet.MaxCount/2 {
		t.Errorf("half way through the largest rain, %d are released", got)
	}
}
