package ops

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/status"
)

// StatusRequest asks for the indicators and alerts of the named flows, or of all.
type StatusRequest struct {
	Flows []string
	// Cached uses the answers that "serve" has stored, and asks no provider.
	Cached bool
	// Meter, if set, is the one whose hooks Open was given. The report then says what the providers were asked.
	Meter *status.Meter
	Warn  func(string)
}

// Status is one reading of the indicators.
type Status struct {
	status.Report
	// Halt is nil while sending is allowed.
	Halt *audit.Halt
}

// Status measures the flows. It fails only when nothing at all could be read; other errors are in the report.
func (o *Ops) Status(ctx context.Context, r StatusRequest) (*Status, error) {
	flows, err := o.flows(r.Flows)
	if err != nil {
		return nil, err
	}
	view := o.lookingView(r.Warn)
	reader := status.Reader{Config: o.app.Config, Sources: o.app.Sources, Cached: r.Cached}
	report := reader.Report(ctx, view, flows)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	hasNews := len(report.Firing()) > 0 || len(report.Events.Sources) > 0 ||
		slices.ContainsFunc(report.Flows, (*status.Flow).Read)
	if errs := report.Errors(); len(errs) > 0 && !hasNews {
		return nil, errs[0]
	}
	if r.Meter != nil && !r.Cached {
		report.Providers = r.Meter.Providers(flows)
	}
	halt, _ := view.Journal.Halted(ctx) // a journal that cannot be read has been reported
	return &Status{Report: report, Halt: halt}, nil
}
