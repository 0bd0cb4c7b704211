package batch

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyALargeCrowdLetsABatchWaitToFill(t *testing.T) {
	for callers, want := range map[int]int{1: 1, largeCrowd: 2} {
		synctest.Test(t, func(t *testing.T) {
			crowd, sizes := &Crowd{}, make(chan int, 2)
			for range callers {
				crowd.Enter()
			}
			q := NewQueue(Limits{
				Workers: 2, BatchKeys: 9, BatchWeight: 9, GroupWeight: 9, KeyWaiting: 9, Waiting: 9,
				Crowd: crowd, Linger: 5 * time.Millisecond, LingerWeight: 9,
			}, func(groups []Group[int, int]) { sizes <- len(groups) })
			defer q.Close()
			for key := range 2 {
				if err := q.Add(key, 0, 1); err != nil {
					t.Fatal(err)
				}
				time.Sleep(2 * time.Millisecond)
			}
			if got := <-sizes; got != want {
				t.Errorf("with %d callers the first batch had %d keys, want %d", callers, got, want)
			}
		})
	}
}
