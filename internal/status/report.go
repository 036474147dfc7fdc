package status

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/providers"
)

// Report is one reading of everything.
type Report struct {
	Flows     []*Flow
	Events    *Events
	Providers []Provider
}

// Report reads the flows in turn, through one view, so that a queue or a period is scanned once.
func (r Reader) Report(ctx context.Context, view *preview.View, flows []*preview.Flow) Report {
	report := Report{Events: r.Events(ctx)}
	for _, flow := range flows {
		report.Flows = append(report.Flows, r.Flow(ctx, view, flow))
	}
	return report
}

// Alerts lists every alert that could be judged.
func (r Report) Alerts() []Alert {
	var alerts []Alert
	for _, f := range r.Flows {
		alerts = append(alerts, f.Alerts...)
	}
	return append(alerts, r.Events.Alerts...)
}

// Firing lists the alerts that fire.
func (r Report) Firing() []Alert {
	return slices.DeleteFunc(r.Alerts(), func(a Alert) bool { return !a.Firing })
}

// Strays counts the failed messages of no flow, once each although flows share queues.
func (r Report) Strays() []preview.Stray {
	strays := []preview.Stray{}
	seen := map[[2]string]bool{}
	for _, f := range r.Flows {
		for _, s := range f.Strays {
			if kind := [2]string{s.Queue, s.Type}; !seen[kind] {
				seen[kind] = true
				strays = append(strays, s)
			}
		}
	}
	return strays
}

// Errors lists what could not be read.
func (r Report) Errors() []error {
	var errs []error
	for _, f := range r.Flows {
		errs = append(errs, f.Err)
	}
	return slices.DeleteFunc(append(errs, r.Events.Err), func(err error) bool { return err == nil })
}

// Provider is what one command has spent at a provider.
type Provider struct {
	Name             string
	Requests, Errors int
	// Total and Slowest are the times that the requests took.
	Total, Slowest time.Duration
}

// Meter counts a command's requests. The zero value is ready to use.
type Meter struct {
	mu    sync.Mutex
	spent map[string]Provider
}

// Hooks watches one provider.
func (m *Meter) Hooks(name string) providers.Hooks {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.spent == nil {
		m.spent = map[string]Provider{}
	}
	m.spent[name] = Provider{Name: name}
	return providers.Hooks{Observe: func(elapsed time.Duration, failed bool) {
		m.mu.Lock()
		defer m.mu.Unlock()
		p := m.spent[name]
		p.Requests++
		p.Total += elapsed
		p.Slowest = max(p.Slowest, elapsed)
		if failed {
			p.Errors++
		}
		m.spent[name] = p
	}}
}

// Providers lists those that the flows use, by name.
func (m *Meter) Providers(flows []*preview.Flow) []Provider {
	m.mu.Lock()
	defer m.mu.Unlock()
	var used []Provider
	for _, name := range slices.Sorted(maps.Keys(m.spent)) {
		if slices.ContainsFunc(flows, func(f *preview.Flow) bool { return f.ProviderName() == name }) {
			used = append(used, m.spent[name])
		}
	}
	return used
}
