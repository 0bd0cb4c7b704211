package batch

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestCallersWhoComeDuringAQueryShareTheNext(t *testing.T) {
	asked, answers := make(chan []string), make(chan map[string]int)
	loader := NewLoader(func(_ context.Context, keys []string) (map[string]int, error) {
		asked <- slices.Sorted(slices.Values(keys))
		return <-answers, nil
	})
	loader.join("ann")
	<-asked
	again, other := loader.join("ann")[0], loader.join("bob")[0]
	answers <- map[string]int{"ann": 1} // read before they asked
	if keys := <-asked; !slices.Equal(keys, []string{"ann", "bob"}) {
		t.Errorf("the next query is for %q, want ann and bob", keys)
	}
	answers <- map[string]int{"ann": 2}
	ann, annErr := again.await(t.Context(), "ann")
	bob, bobErr := other.await(t.Context(), "bob")
	if ann != 2 || bob != 0 || annErr != nil || bobErr != nil {
		t.Errorf("ann got %d, %v and bob %d, %v; want 2 and 0", ann, annErr, bob, bobErr)
	}
}

func TestManyKeysAreLoadedInBoundedQueriesAndKeepTheirOrder(t *testing.T) {
	loader := NewLoader(func(_ context.Context, keys []int) (map[int]int, error) {
		if len(keys) > loadKeys {
			t.Errorf("a query has %d keys", len(keys))
		}
		same := map[int]int{}
		for _, key := range keys {
			same[key] = key
		}
		return same, nil
	})
	keys := make([]int, 3*loadKeys)
	for i := range keys {
		keys[i] = -i
	}
	if values, err := loader.GetAll(t.Context(), keys); err != nil || !slices.Equal(values, keys) {
		t.Errorf("got %v, %v", values, err)
	}
}

func TestCallerWhoGivesUpLeavesTheQueryToTheOthers(t *testing.T) {
	answer := make(chan error)
	loader := NewLoader(func(context.Context, []string) (map[string]int, error) { return nil, <-answer })
	defer close(answer)
	patient := loader.join("ann")[0]
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := loader.Get(gone, "ann"); !errors.Is(err, context.Canceled) {
		t.Errorf("the caller who gave up got %v", err)
	}
	answer <- errHeld
	if _, err := patient.await(t.Context(), "ann"); !errors.Is(err, errHeld) {
		t.Errorf("the other got %v, want the query's error", err)
	}
}
