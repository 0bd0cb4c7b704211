package main

import (
	"testing"
	"time"

	"hongbao/internal/load"
	"hongbao/internal/testenv"
)

func TestListenerHasWrittenEveryWinWhenItsClockStops(t *testing.T) {
	l := &lab{flags: flags{Connections: 4, Sustain: time.Minute, BatchSize: 1, IDs: "chinese"}, dir: t.TempDir()}
	if err := l.build(t.Context(), "hongbao/bench/recipe"); err != nil {
		t.Fatal(err)
	}
	s, err := l.startBaseline(t.Context(), listener)
	testenv.Require(t, err)
	defer s.stop()
	opts := l.sustainedOptions(load.Chat)
	opts.MaxGrabs, opts.NoLedger, opts.HasQueue = 120, true, true
	report, err := l.load(t.Context(), s, opts, nil)
	if err != nil || report.Wins != 100 || report.Errors != 0 {
		t.Fatalf("got %v and\n%s", err, report)
	}

	db, err := testenv.OpenSQL(s.databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var claims, paid int
	const totals = "SELECT (SELECT COUNT(*) FROM claims), (SELECT SUM(balance) FROM wallets)"
	err = db.QueryRowContext(t.Context(), totals).Scan(&claims, &paid)
	if err != nil || claims != 100 || paid != 10_000 {
		t.Errorf("got %d claims that paid %d, and %v", claims, paid, err)
	}
}
