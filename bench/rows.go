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
	{"hot", race{
		workload: load.Hot, rival: recipe, harder: fastRecipe,
		unit: winsUnit, rate: load.Report.WinRate, rateTarget: atLeastOn(2.4, 2), p99Target: atMost(1),
	}.measure},
	{"sustained", race{
		workload: load.Hot, sustained: true, rival: recipe,
		unit: "settled wins/s", rate: settledRate, rateTarget: atLeast(1.5),
	}.measure},
	{"batch", race{
		workload: load.Batch, rival: recipe, harder: fastRecipe,
		unit: winsUnit, rate: load.Report.WinRate, rateTarget: atLeastOn(20, 15),
	}.measure},
	{"batch-sustained", race{
		workload: load.Batch, sustained: true, rival: recipe, unit: "settled wins/s", rate: settledRate,
	}.measure},
	{"sold-out", measureSoldOut},
	{"small", race{
		workload: load.Small, rival: recipe, harder: fastRecipe,
		unit: winsUnit, rate: load.Report.WinRate, rateTarget: atLeastOn(1.5, 1.2),
	}.measure},
	{"small-sustained", race{
		workload: load.Small, sustained: true, rival: recipe, unit: "settled wins/s", rate: settledRate,
	}.measure},
	{"catch", measureCatches},
	{"overload", measureOverload},
	{"isolation", measureIsolation},
	{"sink", measureSink},
	{"console", measureConsole},
	{"lookup", measureLookup},
	{"ledger", measureLedger},
	{"memory", measureMemory},
	{"reload", measureReloads},
}

// longRows take many minutes each, so they run only when they are named.
var longRows = []row{{"scale", measureScale}, {"soak", measureSoak}}

// settledRate credits a baseline, which settles nothing, with every win that it answered.
func settledRate(r load.Report) float64 {
	if r.SettledAfter == 0 {
		return r.WinRate()
	}
	return r.SettledRate()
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
