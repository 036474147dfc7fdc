package ops

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/preview/sweep"
)

// SweepRequest asks for the money at the providers that the application's rows do not explain.
type SweepRequest struct {
	// Flows, if empty, stands for every flow that has a provider.
	Flows []string
	// Since is required. Until may be zero.
	Since, Until time.Time
	Warn         func(string)
}

// Sweep is what a sweep found.
type Sweep struct {
	*sweep.Result
	// Flows are those that were swept, and those under which their providers' orphans are listed.
	Flows []*preview.Flow
	// View knows what the lists and the look-ups have cost.
	View *preview.View
}

// Sweep compares the providers' lists with the intentions. A flow that cannot be swept is refused if it was named or
// if no other can be, and is otherwise left out with a warning.
func (o *Ops) Sweep(ctx context.Context, r SweepRequest) (*Sweep, error) {
	named, err := o.flows(r.Flows)
	if err != nil {
		return nil, err
	}
	if r.Since.IsZero() {
		return nil, Refusal("a sweep needs --since, such as 7d")
	}
	view := o.lookingView(r.Warn)
	request := sweep.Request{Since: r.Since, Until: r.Until}
	var obstacles []error
	for _, flow := range named {
		if flow.Local() && len(r.Flows) == 0 {
			continue
		}
		if err := sweep.Check(view.Sources, flow); err != nil {
			obstacles = append(obstacles, err)
		} else {
			request.Flows = append(request.Flows, flow)
		}
	}
	switch {
	case len(obstacles) > 0 && (len(r.Flows) > 0 || len(request.Flows) == 0 || r.Warn == nil):
		return nil, Refusal(obstacles[0].Error())
	case len(request.Flows) == 0:
		return nil, Refusal("no flow has a provider to sweep")
	}
	for _, obstacle := range obstacles {
		r.Warn("Left out: " + obstacle.Error() + ".")
	}
	result, err := sweep.Run(ctx, view, request)
	if err != nil {
		return nil, err
	}
	shown := slices.DeleteFunc(slices.Clone(view.Flows), func(f *preview.Flow) bool {
		hasFinding := slices.ContainsFunc(result.Findings, func(c *preview.Case) bool { return c.Flow == f })
		return !hasFinding && !slices.Contains(request.Flows, f)
	})
	return &Sweep{Result: result, Flows: shown, View: view}, nil
}
