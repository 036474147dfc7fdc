package change

import (
	"context"
	"errors"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// Report is a run's before and after.
type Report struct {
	audit.Report
	Run audit.RunID // 0 when there was nothing to do
	// Remaining is what is still open in the selection.
	Remaining []*preview.Case
	// Stop says why the run ended early, if it did.
	Stop error
}

// Untouched is the report of a selection on which nothing was done.
func Untouched(cases []*preview.Case) Report {
	groups := preview.Groups(cases)
	return Report{Remaining: cases, Report: audit.Report{Before: groups, After: groups, Outcomes: map[dossier.Outcome]int{}}}
}

// Troubled reports whether something failed, is unknown, or could not be looked up.
func (r Report) Troubled() bool {
	return r.Outcomes[dossier.OutcomeFailed]+r.Outcomes[dossier.OutcomeUnknown] > 0 ||
		len(preview.Filter(r.Remaining, (*preview.Case).Unreachable)) > 0
}

// Finish records the report and ends the run. stop is why it ended early, or nil.
func (r *Run) Finish(ctx context.Context, stop error) Report {
	defer r.Close()
	ctx = context.WithoutCancel(ctx)
	// Settled sends, and the dossiers that waited on others, are judged anew, with the answers that they have.
	var stale []*attempt
	for _, c := range r.before {
		if now := r.after[c.ID]; (now != nil && now.Open) || (now == nil && len(c.WaitsOn()) > 0) {
			stale = append(stale, &attempt{Attempt: audit.Attempt{ID: c.ID}, before: c})
		}
	}
	_ = r.look(ctx, stale, nil) // on failure, the last sight stands

	report := Report{Run: r.ID, Stop: stop, Report: audit.Report{Before: preview.Groups(r.before), Outcomes: r.outcomes}}
	for _, c := range r.before {
		if now := r.after[c.ID]; now != nil {
			c = now
		}
		if c.Open {
			report.Remaining = append(report.Remaining, c)
		}
	}
	report.After = preview.Groups(report.Remaining)
	if stop != nil {
		report.Stopped = dossier.CleanError(stop.Error())
	}
	crashPoint("before-finish")
	if err := r.Run.Finish(ctx, report.Report); err != nil {
		report.Stop = errors.Join(stop, err)
	}
	return report
}
