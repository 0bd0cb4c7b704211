package app

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"hongbao/internal/metrics"
	"hongbao/internal/service"
)

const scrapeTimeout = 3 * time.Second

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(metrics.Namespace+"_"+name, help, labels, nil)
}

var (
	journalWins   = gauge("journal_wins", "Wins that are answered but not yet settled, over all nodes.")
	unwrittenWins = gauge("unwritten_wins", "Answered wins that any deferred write still lacks, over all nodes.")
	journalAge    = gauge("journal_age_seconds", "Age of the oldest unsettled win.")
	frozenPackets = gauge("frozen_packets", "Packets whose wins conflict or are in doubt, and which wait for the operator.")
	doubtful      = gauge("doubtful_packets", "Packets that were live when the database went back in time, and wait for recovery.")
	rolledBack    = gauge("rolled_back", "1 from when the database went back in time until the operator resumes.")
	held          = gauge("held", "1 while grabs, refunds and events are held.")
	clockOffset   = gauge("clock_offset_seconds", "How far the database's clock is ahead of this machine's.")
	sinkBacklog   = gauge("sink_backlog", "Events that the sink has not accepted yet.", "sink")
	sinkFailures  = gauge("sink_failures", "Failed deliveries to the sink since the last that worked.", "sink")
	storeUp       = gauge("store_up", "1 if the store takes this node's writes.", "store")
	breakerOpen   = gauge("breaker_open", "1 while calls to the store fail fast.", "store")
)

func (s *Server) metricsHandler(useCases *service.Service) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(metrics.Collectors()...)
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), readings{s, useCases})
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// readings asks the stores at each scrape. What cannot be read is left out, rather than shown as 0.
type readings struct {
	server   *Server
	useCases *service.Service
}

func (readings) Describe(chan<- *prometheus.Desc) {}

func (r readings) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	report := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	oneIf := map[bool]float64{true: 1}
	report(held, oneIf[*r.useCases.Settings.Rules().Held])
	report(rolledBack, oneIf[*r.useCases.Settings.Rules().RolledBack])
	report(clockOffset, r.server.clock.Offset().Seconds())
	for name, err := range r.server.stores.check(ctx) {
		report(storeUp, oneIf[err == nil], name)
		report(breakerOpen, oneIf[r.server.stores[name].breaker.Open()], name)
	}
	sinks, _ := r.useCases.Sinks(ctx)
	for _, sink := range sinks {
		report(sinkBacklog, float64(sink.Backlog), sink.Name)
		report(sinkFailures, float64(sink.Failures), sink.Name)
	}
	if backlog, err := r.useCases.Backlog(ctx); err == nil {
		report(journalWins, float64(backlog.Wins))
		report(unwrittenWins, float64(backlog.Unwritten))
		report(journalAge, backlog.Age.Seconds())
		report(frozenPackets, float64(backlog.Frozen))
		report(doubtful, float64(backlog.Doubtful))
	}
}
