package daemon

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/replicas"
)

// Providers times a replica's requests, and paces them together with every other replica's.
type Providers struct {
	// shared is set by Run, before any request.
	shared           replicas.Store
	requests, errors *prometheus.CounterVec
	latency          *prometheus.HistogramVec
}

// NewProviders does no I/O. Its Hooks must be given to wire.Open.
func NewProviders() *Providers {
	label := []string{"provider"}
	return &Providers{
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "provider_requests_total", Help: "Requests that this replica has made.",
		}, label),
		errors: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "provider_errors_total", Help: "Those that failed.",
		}, label),
		latency: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "provider_request_duration_seconds", Help: "How long they took.",
		}, label),
	}
}

// Hooks are those of one provider.
func (p *Providers) Hooks(name string) providers.Hooks {
	requests := p.requests.WithLabelValues(name)
	errors := p.errors.WithLabelValues(name)
	latency := p.latency.WithLabelValues(name)
	return providers.Hooks{
		Observe: func(elapsed time.Duration, failed bool) {
			requests.Inc()
			latency.Observe(elapsed.Seconds())
			if failed {
				errors.Inc()
			}
		},
		Pace: func(ctx context.Context, perSecond float64) error {
			wait, err := p.shared.Turn(ctx, name, time.Duration(float64(time.Second)/perSecond))
			if err != nil {
				return err
			}
			select {
			case <-time.After(wait):
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		},
	}
}
