package service

import (
	"context"

	"hongbao/internal/problem"
)

// A few lists run at once, which leaves the other connections to the database for grabs and wallets.
const historyRunning, historyWaiting = 4, 500

var (
	errHistoryOff  = problem.New(problem.Unavailable, "lists and summaries are switched off for now")
	errHistoryBusy = problem.New(problem.Unavailable, "the server is busy, and lists and summaries give way first")
)

// settled runs a list or a summary over many packets. It first waits for the journal, which is short, to be settled,
// and reports whether that failed.
func settled[T any](ctx context.Context, s *Service, read func() (T, error)) (result T, settling bool, err error) {
	result, err = givingWay(ctx, s, func() { settling = s.Settler.CatchUp(ctx) }, read)
	return result, settling, err
}

// givingWay runs a read of the kind that is refused first under load. prepare, which may be nil, runs before it takes a turn.
func givingWay[T any](ctx context.Context, s *Service, prepare func(), read func() (T, error)) (result T, err error) {
	if !*s.Settings.Rules().History {
		return result, errHistoryOff
	}
	defer s.historyCalls.Add(-1)
	if s.historyCalls.Add(1) > historyWaiting || s.Engine.Strained() {
		return result, errHistoryBusy
	}
	if prepare != nil {
		prepare()
	}
	select {
	case s.historyTurns <- struct{}{}:
		defer func() { <-s.historyTurns }()
	case <-ctx.Done():
		return result, errHistoryBusy
	}
	return read()
}
