// Package metrics declares what this process counts. Readings of the stores are added by app.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"hongbao/internal/packet"
)

// Namespace starts every metric's name.
const Namespace = "hongbao"

var latencyBounds = []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10}

var (
	// RequestSeconds is the time from a request's last byte to its answer.
	RequestSeconds = prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Namespace: Namespace, Name: "request_seconds", Help: "Time spent on requests, by operation.",
		Buckets: latencyBounds,
	}, []string{"operation"})

	// Errors counts the requests that were answered with a problem.
	Errors = prometheus.NewCounterVec(prometheus.CounterOpts{
		Namespace: Namespace, Name: "errors_total", Help: "Requests answered with an error, by code.",
	}, []string{"code"})

	// BatchGrabs is how well grabs share their commits.
	BatchGrabs = prometheus.NewHistogram(prometheus.HistogramOpts{
		Namespace: Namespace, Name: "batch_grabs", Help: "Grabs that shared one take and one commit.",
		Buckets: prometheus.ExponentialBuckets(1, 4, 8),
	})

	// Reloads counts pools that had been loaded before. It leaves out first loads.
	Reloads = prometheus.NewCounter(prometheus.CounterOpts{
		Namespace: Namespace, Name: "pool_reloads_total", Help: "Pools that were lost or stale, and were loaded again.",
	})

	grabs = prometheus.NewCounterVec(prometheus.CounterOpts{
		Namespace: Namespace, Name: "grabs_total", Help: "Grabs and catches, by outcome.",
	}, []string{"outcome"})

	// Grabs has the counter of each outcome, found once rather than on each grab.
	Grabs = func() map[packet.Outcome]prometheus.Counter {
		counters := map[packet.Outcome]prometheus.Counter{}
		for _, outcome := range packet.Outcomes {
			counters[outcome] = grabs.WithLabelValues(string(outcome))
		}
		return counters
	}()
)

// Collectors lists the metrics above.
func Collectors() []prometheus.Collector {
	return []prometheus.Collector{RequestSeconds, Errors, BatchGrabs, Reloads, grabs}
}
