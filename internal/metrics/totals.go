package metrics

import (
	"crypto/rand"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"hongbao/internal/packet"
)

// Totals is what this process has counted since it started.
type Totals struct {
	// Node tells processes apart, since a load balancer may pass each poll to another.
	Node  string                    `json:"node"`
	Grabs map[packet.Outcome]uint64 `json:"grabs"`
	// LatencyCounts[i] requests took at most LatencyBounds[i] seconds, of Requests in all.
	LatencyBounds []float64 `json:"latency_bounds"`
	LatencyCounts []uint64  `json:"latency_counts"`
	Requests      uint64    `json:"requests"`
}

var node = rand.Text()[:8]

// Read adds up the outcomes, and the latencies of the given operations.
func Read(operations ...string) Totals {
	totals := Totals{Node: node, Grabs: map[packet.Outcome]uint64{}, LatencyBounds: latencyBounds, LatencyCounts: make([]uint64, len(latencyBounds))}
	for outcome, counter := range Grabs {
		totals.Grabs[outcome] = uint64(read(counter).GetCounter().GetValue())
	}
	for _, operation := range operations {
		if metric, ok := RequestSeconds.WithLabelValues(operation).(prometheus.Metric); ok {
			histogram := read(metric).GetHistogram()
			totals.Requests += histogram.GetSampleCount()
			for i, bucket := range histogram.GetBucket() {
				totals.LatencyCounts[i] += bucket.GetCumulativeCount()
			}
		}
	}
	return totals
}

func read(metric prometheus.Metric) *dto.Metric {
	var value dto.Metric
	_ = metric.Write(&value) // counters and histograms do not fail
	return &value
}
