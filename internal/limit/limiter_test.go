package limit_test

import (
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"hongbao/internal/limit"
)

var (
	tenASecond = limit.Rule{Count: 10, Period: time.Second}
	banning    = limit.Rule{Count: 10, Period: time.Second, BanAfter: 3, BanFor: time.Minute}
	bo         = limit.Key{Kind: 'u', Name: "bo"}
)

// withLimiter runs a test on a clock that only its sleeps move.
func withLimiter(t *testing.T, test func(*testing.T, *limit.Limiter)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, limit.New()) })
}

func wantAllowed(t *testing.T, l *limit.Limiter, rule limit.Rule, key limit.Key, asked, want int) time.Duration {
	t.Helper()
	allowed, wait := l.Allow(rule, key, asked)
	if allowed != want {
		t.Fatalf("%d of %d were allowed, want %d", allowed, asked, want)
	}
	return wait
}

func hammer(l *limit.Limiter, rule limit.Rule, perSecond, seconds int) {
	for range perSecond * seconds {
		l.Allow(rule, bo, 1)
		time.Sleep(time.Second / time.Duration(perSecond))
	}
}

func TestBucketRefillsEvenlyUpToOneBurst(t *testing.T) {
	withLimiter(t, func(t *testing.T, l *limit.Limiter) {
		wait := wantAllowed(t, l, tenASecond, bo, 25, 10)
		time.Sleep(wait - time.Nanosecond)
		wantAllowed(t, l, tenASecond, bo, 1, 0)
		time.Sleep(time.Nanosecond)
		wantAllowed(t, l, tenASecond, bo, 25, 1)
		time.Sleep(500 * time.Millisecond)
		wantAllowed(t, l, tenASecond, bo, 25, 5)
		time.Sleep(time.Hour)
		wantAllowed(t, l, tenASecond, bo, 25, 10)

		wantAllowed(t, l, tenASecond, limit.Key{Kind: 'u', Name: "cy"}, 10, 10)
		wantAllowed(t, l, tenASecond, limit.Key{Kind: 'a', Name: "bo"}, 10, 10)
		wantAllowed(t, l, limit.Rule{}, bo, 1000, 1000)
	})
}

func TestConcurrentCallersShareOneBurst(t *testing.T) {
	withLimiter(t, func(t *testing.T, l *limit.Limiter) {
		var total atomic.Int64
		var callers sync.WaitGroup
		for range 100 {
			callers.Go(func() {
				allowed, _ := l.Allow(tenASecond, bo, 3)
				total.Add(int64(allowed))
			})
		}
		if callers.Wait(); total.Load() != 10 {
			t.Errorf("%d were allowed", total.Load())
		}
	})
}

func TestFloodBringsOneBanThatEndsOnTime(t *testing.T) {
	withLimiter(t, func(t *testing.T, l *limit.Limiter) {
		var bans []time.Time
		l.OnBan = func(limit.Key, time.Duration) { bans = append(bans, time.Now()) }
		hammer(l, banning, 50, 30)
		if len(bans) != 1 {
			t.Fatalf("got %d bans", len(bans))
		}
		time.Sleep(time.Until(bans[0].Add(time.Minute)))
		wantAllowed(t, l, banning, bo, 1, 0)
		time.Sleep(time.Second)
		wantAllowed(t, l, banning, bo, 10, 10)
	})
}

func TestLesserExcessBringsNoBan(t *testing.T) {
	for name, offend := range map[string]func(*limit.Limiter){
		"below twice the rate": func(l *limit.Limiter) { hammer(l, banning, 16, 30) },
		"bans are off":         func(l *limit.Limiter) { hammer(l, tenASecond, 100, 30) },
		"one huge burst": func(l *limit.Limiter) {
			l.Allow(banning, bo, 1000)
			l.Allow(banning, bo, 1000)
			l.Allow(banning, bo, 1000)
		},
		"bursts far apart": func(l *limit.Limiter) {
			for range 5 {
				time.Sleep(time.Minute)
				l.Allow(banning, bo, 100)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			withLimiter(t, func(t *testing.T, l *limit.Limiter) {
				offend(l)
				time.Sleep(time.Second)
				wantAllowed(t, l, banning, bo, 10, 10)
			})
		})
	}
}

func TestOnlyWrongGuessesCountButThenTheRightOneIsRefusedToo(t *testing.T) {
	withLimiter(t, func(t *testing.T, l *limit.Limiter) {
		for i := range 10 {
			if !l.AllowGuess(tenASecond, bo, false) || !l.AllowGuess(tenASecond, bo, true) {
				t.Fatalf("refused after %d wrong guesses", i)
			}
		}
		if l.AllowGuess(tenASecond, bo, false) {
			t.Error("an eleventh guess was allowed")
		}
		if time.Sleep(100 * time.Millisecond); !l.AllowGuess(tenASecond, bo, false) {
			t.Error("no guess was earned back")
		}
	})
}

func TestAMillionNewcomersNeitherGrowTheTableNorPushOutABan(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	withLimiter(t, func(t *testing.T, l *limit.Limiter) {
		hammer(l, banning, 50, 5)
		before := heap()
		for i := range 1_000_000 {
			if allowed, _ := l.Allow(banning, limit.Key{Kind: 'u', Name: strconv.Itoa(i)}, 10); allowed != 10 {
				t.Fatalf("newcomer %d inherited a debt", i)
			}
		}
		if grown := heap() - before; grown > 1<<20 {
			t.Errorf("the heap grew by %d bytes", grown)
		}
		wantAllowed(t, l, banning, bo, 1, 0)
	})
}
