package load

import "context"

// A workload is the loop that each connection runs until the trial has no more users for it.
var workloads = map[string]func(*worker, context.Context){
	Hot:     (*worker).grabHot,
	Batch:   (*worker).grabHotInBatches,
	SoldOut: (*worker).grabSoldOut,
	Small:   (*worker).sendAndEmpty,
	Chat:    (*worker).chat,
	Rain:    (*worker).playRain,
}

func (w *worker) grabHot(ctx context.Context) {
	for user, count := w.nextUsers(1); count > 0; user, count = w.nextUsers(1) {
		if p := w.hot.Load(); w.grab(ctx, p, user) {
			w.moveOn(ctx, p)
		}
	}
}

func (w *worker) grabHotInBatches(ctx context.Context) {
	size := uint32(w.opts.BatchSize)
	for first, count := w.nextUsers(size); count > 0; first, count = w.nextUsers(size) {
		if p := w.hot.Load(); w.grabBatch(ctx, p, first, count) {
			w.moveOn(ctx, p)
		}
	}
}

func (w *worker) grabSoldOut(ctx context.Context) {
	for user, count := w.nextUsers(1); count > 0; user, count = w.nextUsers(1) {
		w.grab(ctx, w.hot.Load(), user)
	}
}

func (w *worker) sendAndEmpty(ctx context.Context) {
	for first, count := w.nextUsers(smallShares); count > 0; first, count = w.nextUsers(smallShares) {
		p := w.sendSmall(ctx, w.senders[w.number%len(w.senders)])
		for i := uint32(0); p != nil && i < count && !w.over.Load(); i++ {
			w.grab(ctx, p, first+i)
		}
	}
}

// moveOn replaces an emptied hot packet. One connection sends it while the others wait.
func (w *worker) moveOn(ctx context.Context, emptied *packet) {
	w.replacingHot.Lock()
	defer w.replacingHot.Unlock()
	if w.hot.Load() != emptied || w.over.Load() {
		return
	}
	if err := w.sendHot(ctx); err != nil {
		w.fail(1, err)
	}
}
