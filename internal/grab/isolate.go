package grab

import (
	"errors"

	"hongbao/internal/batch"
	"hongbao/internal/sqldb"
)

// errFenceUntried keeps a packet a suspect after a batch that did not need the lock on its fence.
var errFenceUntried = errors.New("no fence was locked")

// startTakes starts the queue of takes. A packet whose fence is held is kept out of other packets' batches.
func (e *Engine) startTakes(limits batch.Limits) {
	alone := limits
	alone.Workers = 8
	e.heldTakes = batch.NewIsolator(batch.Isolation[*tracked, *job]{
		Limits:       alone,
		OneKeyCauses: sqldb.IsLockTimeout,
		Alone:        e.takeBatch,
		Weigh:        func(j *job) int { return len(j.grabs) },
		Refuse:       func(j *job, _ error) { j.finish(needNothing) },
	})
	e.takes = batch.NewQueue(limits, func(groups []batch.Group[*tracked, *job]) { e.heldTakes.Run(groups, e.takeBatch) })
}

// startLoads starts the queues of loads. Large packets, and those whose fence is held, are loaded one by one.
func (e *Engine) startLoads(limits batch.Limits) {
	alone := limits
	alone.Workers, alone.BatchKeys = 3, 1
	e.heldLoads = batch.NewIsolator(batch.Isolation[*tracked, *reload]{
		Limits:       alone,
		OneKeyCauses: sqldb.IsLockTimeout,
		Alone:        e.reloadBatch,
		Refuse: func(r *reload, err error) {
			r.err = err
			r.finish()
		},
	})
	load := func(groups []batch.Group[*tracked, *reload]) { e.heldLoads.Run(groups, e.reloadBatch) }
	e.loads = batch.NewQueue(limits, load)
	e.largeLoads = batch.NewQueue(alone, load)
}
