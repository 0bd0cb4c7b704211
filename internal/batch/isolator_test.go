package batch

import (
	"errors"
	"slices"
	"testing"
)

var errHeld = errors.New("held")

func isHeld(err error) bool { return errors.Is(err, errHeld) }

func oneItemEach(keys ...string) (groups []Group[string, int]) {
	for _, key := range keys {
		groups = append(groups, Group[string, int]{key, []int{1}})
	}
	return groups
}

func TestOnlyTheKeyThatFailsAloneStaysOutOfBatches(t *testing.T) {
	var together [][]string
	try := func(groups []Group[string, int]) error {
		if slices.Contains(Keys(groups), "bad") {
			return errHeld
		}
		return nil
	}
	isolator := NewIsolator(Isolation[string, int]{
		Limits:       Limits{Workers: 2, BatchWeight: 9, GroupWeight: 9, KeyWaiting: 9, Waiting: 9},
		OneKeyCauses: isHeld,
		Alone:        try,
	})
	run := func(keys ...string) {
		isolator.Run(oneItemEach(keys...), func(groups []Group[string, int]) error {
			together = append(together, Keys(groups))
			return try(groups)
		})
	}
	run("good", "bad")
	run("good", "bad", "new")
	isolator.Close()
	run("good", "bad", "new")

	want := [][]string{{"good", "bad"}, {"new"}, {"good", "new"}}
	if !slices.EqualFunc(together, want, slices.Equal) {
		t.Errorf("the batches were %v, want %v", together, want)
	}
}

func TestFailureOfTheWholeStoreMakesNoSuspect(t *testing.T) {
	isolator := NewIsolator(Isolation[string, int]{OneKeyCauses: isHeld})
	defer isolator.Close()
	isolator.Run(oneItemEach("a", "b"), func([]Group[string, int]) error { return errors.New("down") })
	if isolator.Suspects.Any() {
		t.Error("an outage would have every key tried alone")
	}
}
