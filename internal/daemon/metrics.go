package daemon

import (
	"log/slog"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/reprise/reprise/internal/status"
)

// serveMetrics serves /metrics. No label holds a key: each is a name from the configuration or from a closed list.
func (d *Daemon) serveMetrics(latest *snapshot) error {
	registry := prometheus.NewRegistry()
	for _, collector := range []prometheus.Collector{latest, d.providers.requests, d.providers.errors, d.providers.latency,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{})} {
		if err := prometheus.WrapRegistererWithPrefix("reprise_", registry).Register(collector); err != nil {
			return err
		}
	}
	d.mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{
		ErrorHandling: promhttp.ContinueOnError, ErrorLog: slog.NewLogLogger(d.log.Handler(), slog.LevelWarn), MaxRequestsInFlight: 32,
	}))
	return nil
}

// Describe announces nothing, since what is not available has no series.
func (*snapshot) Describe(chan<- *prometheus.Desc) {}

// Collect gives the latest readings.
func (s *snapshot) Collect(out chan<- prometheus.Metric) {
	g := gauges(out)
	var report status.Report
	for i := range s.flows {
		if f := s.flows[i].Load(); f != nil {
			g.flow(f)
			report.Flows = append(report.Flows, f)
		}
	}
	strays := map[string]int{}
	for _, stray := range report.Strays() {
		strays[stray.Queue] += stray.Count
	}
	for queue, count := range strays {
		g.add("messages_without_flow", "Failed messages that belong to no flow.", float64(count), labels{"queue": queue})
	}
	if e := s.events.Load(); e != nil {
		g.events(e)
	}
}

type (
	gauges chan<- prometheus.Metric
	labels = prometheus.Labels
)

func (g gauges) add(name, help string, value float64, l labels) {
	desc := prometheus.NewDesc(name, help, nil, l)
	metric, err := prometheus.NewConstMetric(desc, prometheus.GaugeValue, value)
	if err != nil {
		metric = prometheus.NewInvalidMetric(desc, err)
	}
	g <- metric
}

func bit(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

func (g gauges) flow(f *status.Flow) {
	own := labels{"flow": f.Name}
	g.add("flow_readable", "Whether the flow's last reading was complete.", bit(f.Err == nil), own)
	g.add("reading_timestamp_seconds", "When the flow's last reading began.", float64(f.At.UnixMilli())/1000, own)
	for _, indicator := range status.Indicators {
		if value, known := f.Values[indicator.Name]; known {
			g.add(string(indicator.Name), indicator.Help, value, own)
		}
	}
	for state, count := range f.States {
		g.add("intentions_by_state", "Intentions in each state.", float64(count), labels{"flow": f.Name, "state": string(state)})
	}
	for _, group := range f.Groups {
		l := labels{"flow": f.Name, "class": string(group.Class), "code": string(group.Code), "waiting": strconv.FormatBool(group.Waiting)}
		g.add("dossiers", "Open dossiers by verdict.", float64(group.Count), l)
		for currency, decimal := range group.Amounts {
			if amount, err := strconv.ParseFloat(decimal, 64); err == nil {
				l["currency"] = currency
				g.add("dossiers_amount", "Their money, in major units.", amount, l)
			}
		}
	}
	for _, failures := range f.Failures {
		l := labels{"flow": f.Name, "cause": string(failures.Cause)}
		g.add("failed_messages", "Messages in the failure queue.", float64(failures.Messages), l)
		if failures.Retries != nil {
			g.add("failed_message_retries", "Their tries after the first.", float64(*failures.Retries), l)
		}
	}
	g.alerts(f.Alerts)
}

func (g gauges) events(e *status.Events) {
	g.add("events_readable", "Whether the last reading of the webhooks and the inbox was complete.", bit(e.Err == nil), nil)
	for _, source := range e.Sources {
		l := labels{"source": source.Name}
		g.add("webhooks_stored", "Distinct events received.", float64(source.Stored), l)
		g.add("webhook_duplicates", "Repeated deliveries that were neutralised.", float64(source.Duplicates), l)
		g.add("webhook_breaches", "Event ids that came again with other content.", float64(source.Breaches), l)
	}
	if e.Inbox != nil {
		g.add("inbox_messages", "Distinct messages in the kit's inbox.", float64(e.Inbox.Messages), nil)
		g.add("inbox_duplicates", "Repeated messages that the inbox neutralised.", float64(e.Inbox.Duplicates), nil)
	}
	g.alerts(e.Alerts)
}

func (g gauges) alerts(alerts []status.Alert) {
	for _, a := range alerts {
		g.add("alert_firing", "Whether an alert fires; absent while it cannot be judged.", bit(a.Firing),
			labels{"alert": a.Name, "flow": a.Flow, "source": a.Source, "owner": a.Owner})
	}
}
