package batch

// Isolation says how the keys of a failed batch are tried one by one.
type Isolation[K comparable, T any] struct {
	// Limits bound the suspects' own queue. BatchKeys and Overlap do not apply.
	Limits Limits
	// OneKeyCauses reports whether an error can be the fault of a single key, as a lock timeout can.
	OneKeyCauses func(error) bool
	// Alone tries a batch of one key, on a worker of the isolator. Only a nil error clears the key.
	Alone func([]Group[K, T]) error
	// Weigh, if set, gives an item's weight. Otherwise it is 1.
	Weigh func(T) int
	// Refuse, if set, hears of an item for which the suspects' queue has no room.
	Refuse func(T, error)
}

// Isolator keeps one bad key from failing or delaying the others. All the keys of a failed batch become
// suspects. When their items are brought again, each key is tried alone and in the background, until it succeeds.
type Isolator[K comparable, T any] struct {
	Suspects  Suspects[K]
	isolation Isolation[K, T]
	queue     *Queue[K, T]
}

// NewIsolator starts the workers that try suspects.
func NewIsolator[K comparable, T any](isolation Isolation[K, T]) *Isolator[K, T] {
	i := &Isolator[K, T]{isolation: isolation}
	limits := isolation.Limits
	limits.BatchKeys, limits.Overlap = 1, 0
	i.queue = NewQueue(limits, i.tryAlone)
	return i
}

// Run sets the suspects of a batch aside and tries the rest together. It does not wait for the suspects.
func (i *Isolator[K, T]) Run(groups []Group[K, T], together func([]Group[K, T]) error) {
	if i.Suspects.Any() {
		groups = i.setSuspectsAside(groups)
	}
	if len(groups) == 0 {
		return
	}
	if err := together(groups); err != nil && i.isolation.OneKeyCauses(err) {
		i.Suspects.Add(Keys(groups)...)
	}
}

// Close returns once the items that were set aside have been tried.
func (i *Isolator[K, T]) Close() { i.queue.Close() }

func (i *Isolator[K, T]) setSuspectsAside(groups []Group[K, T]) (rest []Group[K, T]) {
	for _, group := range groups {
		if !i.Suspects.Has(group.Key) {
			rest = append(rest, group)
			continue
		}
		for _, item := range group.Items {
			i.setAside(group.Key, item)
		}
	}
	return rest
}

func (i *Isolator[K, T]) setAside(key K, item T) {
	weight := 1
	if i.isolation.Weigh != nil {
		weight = i.isolation.Weigh(item)
	}
	if err := i.queue.Add(key, item, weight); err != nil && i.isolation.Refuse != nil {
		i.isolation.Refuse(item, err)
	}
}

func (i *Isolator[K, T]) tryAlone(groups []Group[K, T]) {
	switch err := i.isolation.Alone(groups); {
	case err == nil:
		i.Suspects.Clear(groups[0].Key)
	case i.isolation.OneKeyCauses(err):
		i.Suspects.Add(groups[0].Key)
	}
}
