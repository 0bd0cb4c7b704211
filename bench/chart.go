package main

import (
	_ "embed"
	"fmt"
	"html/template"
	"os"
	"slices"

	"github.com/dustin/go-humanize"
)

//go:embed chart.svg.tmpl
var chartSource string

var chartTemplate = template.Must(template.New("chart").Parse(chartSource))

var chartedRows = []struct{ name, title string }{
	{"sustained chat", "A group chat, sustained"},
	{"sustained small", "Ten-share packets, sustained"},
	{"sustained hot", "One grab per request, sustained"},
	{"sustained batch", "100 grabs per request, sustained; the recipe takes one"},
	{"hot", "One grab per request"},
	{"batch", "100 grabs per request; the recipes take one"},
	{"small", "Ten-share packets, sent and emptied"},
}

const (
	longestBar            = 440
	barPitch, titleHeight = 22, 34
)

type bar struct {
	Name, Label string
	IsOurs      bool
	Y, Width    int
	rate        float64
}

type panel struct {
	Title string
	Y     int
	Bars  []bar
}

// writeChart draws the rates of the races against their baselines. Each panel has its own scale.
func writeChart(path string, figures []figure) error {
	var chart struct {
		Panels []panel
		Height int
	}
	for _, row := range chartedRows {
		bars := barsOf(row.name, figures)
		if len(bars) == 0 {
			continue
		}
		chart.Height += titleHeight
		chart.Panels = append(chart.Panels, panel{row.title, chart.Height, bars})
		fastest := slices.MaxFunc(bars, func(a, b bar) int { return int(a.rate - b.rate) }).rate
		for i := range bars {
			bars[i].Y, bars[i].Width = i*barPitch, int(longestBar*bars[i].rate/fastest)
			bars[i].Label = fmt.Sprintf("%s,000 wins/s", humanize.Comma(int64(bars[i].rate/1000+0.5)))
		}
		chart.Height += len(bars) * barPitch
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return chartTemplate.Execute(file, chart)
}

// barsOf lists the baselines, and then the set-ups.
func barsOf(row string, figures []figure) []bar {
	var theirs, ours []bar
	add := func(bars []bar, b bar) []bar {
		if slices.ContainsFunc(bars, func(other bar) bool { return other.Name == b.Name }) {
			return bars
		}
		return append(bars, b)
	}
	for _, rounds := range groupRounds(figures) {
		if f := rounds[0]; f.row == row && (f.unit == winsUnit || f.unit == settledUnit) {
			theirs = add(theirs, bar{Name: f.against, rate: median(rounds, func(f figure) float64 { return f.baseline })})
			ours = add(ours, bar{Name: setupTitles[f.setup], IsOurs: true, rate: median(rounds, func(f figure) float64 { return f.value })})
		}
	}
	return append(theirs, ours...)
}
