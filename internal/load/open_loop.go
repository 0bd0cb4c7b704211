package load

import (
	"errors"
	"os"
	"sync"
	"time"
)

const (
	// Each connection writes all that is due at once. A write for every catch
	// would take the cores that the server is being measured on.
	writeInterval = 100 * time.Millisecond
	maxPipelined  = 1024
)

type sentTap struct {
	tap
	at time.Duration
}

// tapWithoutWaiting pipelines catches at a fixed pace, so that a slow server gets no relief.
func (w *worker) tapWithoutWaiting() {
	w.conn.setDeadline(w.started.Add(w.opts.Duration))
	underWay := make(chan sentTap, maxPipelined)
	var writeErr error
	var writer sync.WaitGroup
	writer.Go(func() {
		defer close(underWay)
		writeErr = w.writeAtPace(underWay)
	})
	readErr := w.readAnswers(underWay)
	for range underWay {
		w.unanswered++
	}
	writer.Wait()
	for _, err := range []error{readErr, writeErr} {
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			w.noteError(1, err)
		}
	}
}

func (w *worker) writeAtPace(underWay chan<- sentTap) error {
	connections := float64(w.opts.Connections)
	phase := float64(w.number) / connections
	time.Sleep(time.Duration(phase * float64(writeInterval)))
	ticks := time.NewTicker(writeInterval)
	defer ticks.Stop()
	for ; !w.over.Load(); <-ticks.C {
		now := time.Since(w.started)
		due := int(now.Seconds()*w.opts.OpenLoopRate/connections+phase) - w.catches
		if due = min(due, cap(underWay)-len(underWay)); due <= 0 {
			continue
		}
		for range due {
			t := w.nextRushTap()
			w.queueCatch(t)
			underWay <- sentTap{t, now}
		}
		if err := w.conn.flush(); err != nil {
			return err
		}
		w.catches += due
	}
	return nil
}

func (w *worker) readAnswers(underWay <-chan sentTap) error {
	for sent := range underWay {
		head, answer, err := w.conn.receive()
		if err != nil {
			w.unanswered++
			return err
		}
		if err = checkStatus(head, answer); err == nil {
			_, err = w.noteCatch(sent.tap, sent.at, answer)
		}
		if err != nil {
			w.noteError(1, err)
		}
	}
	return nil
}
