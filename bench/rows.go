package main

import (
	"context"
	"slices"
	"strings"

	"hongbao/internal/load"
)

// A row is one kind of work. Its measure is one round: the baseline, and each chosen set-up.
type row struct {
	name    string
	measure func(context.Context, *lab) ([]figure, error)
}

const winsUnit = "wins/s"

var rows = []row{
	{"sustained", measureSustained},
	{"hot", race{
		workload: load.Hot, rival: recipe, harder: fastRecipe,
		unit: winsUnit, rate: load.Report.WinRate, rateTarget: atLeastOn(2.4, 2), p99Target: atMost(1),
	}.measure},
	{"batch", race{
		workload: load.Batch, rival: recipe, harder: fastRecipe,
		unit: winsUnit, rate: load.Report.WinRate, rateTarget: atLeastOn(20, 15),
	}.measure},
	{"sold-out", measureSoldOut},
	{"small", race{
		workload: load.Small, rival: recipe, harder: fastRecipe,
		unit: winsUnit, rate: load.Report.WinRate, rateTarget: atLeastOn(1.5, 1.2),
	}.measure},
	{"catch", measureCatches},
	{"overload", measureOverload},
	{"isolation", measureIsolation},
	{"sink", measureSink},
	{"console", measureConsole},
	{"lookup", measureLookup},
	{"history", measureHistory},
	{"ledger", measureLedger},
	{"memory", measureMemory},
	{"reload", measureReloads},
}

// longRows take many minutes each, so they run only when they are named.
var longRows = []row{
	{"two-nodes", measureTwoNodes},
	{"chat-latency", measureChatLatency},
	{"scale", measureScale},
	{"soak", measureSoak},
}

func rowNames(rows []row) string {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	return strings.Join(names, ",")
}

func chosenRows(names []string) []row {
	return slices.DeleteFunc(slices.Concat(rows, longRows), func(r row) bool { return !slices.Contains(names, r.name) })
}
