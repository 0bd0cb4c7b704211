package batch_test

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"go.uber.org/goleak"

	"hongbao/internal/batch"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var roomy = batch.Limits{Workers: 1, BatchKeys: 100, BatchWeight: 100, GroupWeight: 100, KeyWaiting: 100, Waiting: 100}

// batchesOf lets fill add items while the only worker is busy, and returns the batches that follow.
func batchesOf(t *testing.T, limits batch.Limits, fill func(*batch.Queue[string, int])) string {
	t.Helper()
	var batches [][]batch.Group[string, int]
	busy, free := make(chan struct{}), make(chan struct{})
	q := batch.NewQueue(limits, func(groups []batch.Group[string, int]) {
		if groups[0].Key == "first" {
			close(busy)
			<-free
		} else {
			batches = append(batches, append([]batch.Group[string, int]{}, groups...))
		}
	})
	add(t, q, "first", 0)
	<-busy
	fill(q)
	close(free)
	q.Close()
	return fmt.Sprint(batches)
}

func add(t *testing.T, q *batch.Queue[string, int], key string, items ...int) {
	t.Helper()
	for _, item := range items {
		if err := q.Add(key, item, 1); err != nil {
			t.Error(err)
		}
	}
}

func TestKeysTakeTurnsWithinTheBoundsOfABatch(t *testing.T) {
	for want, bound := range map[string]func(*batch.Limits){
		"[[{hot [1 2 3 4 5]} {b [6]} {c [7]}]]":                     func(*batch.Limits) {},
		"[[{hot [1 2]} {b [6]} {c [7]}] [{hot [3 4]}] [{hot [5]}]]": func(l *batch.Limits) { l.GroupWeight = 2 },
		"[[{hot [1 2 3]}] [{b [6]}] [{c [7]}] [{hot [4 5]}]]":       func(l *batch.Limits) { l.GroupWeight, l.BatchKeys = 3, 1 },
		"[[{hot [1 2]} {b [6]}] [{c [7]} {hot [3 4]}] [{hot [5]}]]": func(l *batch.Limits) { l.GroupWeight, l.BatchWeight = 2, 3 },
	} {
		limits := roomy
		bound(&limits)
		got := batchesOf(t, limits, func(q *batch.Queue[string, int]) {
			add(t, q, "hot", 1, 2, 3, 4, 5)
			add(t, q, "b", 6)
			add(t, q, "c", 7)
		})
		if got != want {
			t.Errorf("%+v gave %s, want %s", limits, got, want)
		}
	}
}

func TestFullKeyOrQueueRefusesMore(t *testing.T) {
	limits := roomy
	limits.KeyWaiting, limits.Waiting = 2, 3
	got := batchesOf(t, limits, func(q *batch.Queue[string, int]) {
		add(t, q, "hot", 1, 2)
		keyFull := q.Add("hot", 3, 1)
		add(t, q, "b", 4)
		if queueFull := q.Add("c", 5, 1); !errors.Is(keyFull, batch.ErrFull) || !errors.Is(queueFull, batch.ErrFull) {
			t.Errorf("a full key gave %v, and a full queue %v", keyFull, queueFull)
		}
	})
	if want := "[[{hot [1 2]} {b [4]}]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLoneItemLeavesWithoutATimerAndFreesItsRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ran, start := make(chan time.Time), time.Now()
		q := batch.NewQueue(roomy, func([]batch.Group[string, int]) { ran <- time.Now() })
		for i := range 2 * roomy.Waiting {
			add(t, q, "a", i)
			if waited := (<-ran).Sub(start); waited != 0 {
				t.Errorf("it waited %s on the simulated clock", waited)
			}
		}
		q.Close()
		if err := q.Add("a", 0, 1); !errors.Is(err, batch.ErrClosed) {
			t.Errorf("a closed queue gave %v", err)
		}
	})
}

func TestEachKeysItemsRunOnceAndInOrderOnManyWorkers(t *testing.T) {
	const keys, items = 5, 2000
	var held [keys]atomic.Bool
	var next [keys]int
	limits := batch.Limits{Workers: 4, BatchKeys: 2, BatchWeight: 10, GroupWeight: 7, KeyWaiting: items, Waiting: keys * items}
	q := batch.NewQueue(limits, func(groups []batch.Group[int, int]) {
		for _, group := range groups {
			if held[group.Key].Swap(true) || group.Items[0] != next[group.Key] {
				t.Errorf("key %d is with two workers, or out of order at item %d", group.Key, group.Items[0])
			}
			runtime.Gosched()
			next[group.Key] += len(group.Items)
			held[group.Key].Store(false)
		}
	})
	var adders sync.WaitGroup
	for key := range keys {
		adders.Go(func() {
			for item := range items {
				_ = q.Add(key, item, 1) // a refusal shows in the count
			}
		})
	}
	adders.Wait()
	q.Close()
	if next != [keys]int{items, items, items, items, items} {
		t.Errorf("ran %v items, want %d of each key", next, items)
	}
}

func TestOverlapStartsASecondWorkerOnlyForAFullGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := roomy
		limits.Workers, limits.GroupWeight, limits.Overlap = 2, 2, 2
		var started atomic.Int64
		free := make(chan struct{})
		q := batch.NewQueue(limits, func([]batch.Group[string, int]) {
			started.Add(1)
			<-free
		})
		for item, want := range []int64{1, 1, 2} {
			add(t, q, "hot", item)
			if synctest.Wait(); started.Load() != want {
				t.Errorf("after item %d, %d batches have started, want %d", item, started.Load(), want)
			}
		}
		close(free)
		q.Close()
	})
}

func TestIdleQueueHoldsOnToNothing(t *testing.T) {
	type payload [64]byte
	synctest.Test(t, func(t *testing.T) {
		q := batch.NewQueue(roomy, func([]batch.Group[*payload, *payload]) {})
		defer q.Close()
		key, item := new(payload), new(payload)
		weakKey, weakItem := weak.Make(key), weak.Make(item)
		if err := q.Add(key, item, 1); err != nil {
			t.Fatal(err)
		}
		synctest.Wait()
		runtime.GC()
		if weakKey.Value() != nil || weakItem.Value() != nil {
			t.Error("a finished key or item is still reachable")
		}
	})
}

func TestKeyWhoseOldestItemWaitedTooLongIsRefusedAndOthersAreNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits, free := roomy, make(chan struct{})
		limits.MaxWait = time.Second
		q := batch.NewQueue(limits, func([]batch.Group[string, int]) { <-free })
		defer q.Close()
		want := func(after time.Duration, key string, refusal error, strained bool) {
			t.Helper()
			time.Sleep(after)
			if err := q.Add(key, 0, 1); !errors.Is(err, refusal) || q.Strained() != strained {
				t.Errorf("%s: got %v, strained %t; want %v, %t", key, err, q.Strained(), refusal, strained)
			}
			synctest.Wait()
		}
		want(0, "first", nil, false)
		want(0, "hot", nil, false)
		want(500*time.Millisecond, "hot", nil, false)
		want(500*time.Millisecond, "hot", nil, true)
		want(time.Millisecond, "hot", batch.ErrFull, true)
		want(0, "quiet", nil, true)
		close(free)
		want(time.Second, "hot", nil, false)
	})
}
