package change

import (
	"context"
	"errors"
	"slices"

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

// Untouched is the report of a selection on which nothing was done. It counts only the open dossiers.
func Untouched(selected []*preview.Case) Report {
	cases := preview.Filter(selected, func(c *preview.Case) bool { return c.Open })
	groups := preview.Groups(cases)
	return Report{
		Report:    audit.Report{Before: groups, After: groups, Outcomes: map[dossier.Outcome]int{}},
		Remaining: cases,
	}
}

// Troubled reports whether something failed, is unknown, or could not be looked up.
func (r Report) Troubled() bool {
	if r.Outcomes[dossier.OutcomeFailed] > 0 || r.Outcomes[dossier.OutcomeUnknown] > 0 {
		return true
	}
	return slices.ContainsFunc(r.Remaining, (*preview.Case).Unreachable)
}

// Finish records the report and ends the run. stop is why it ended early, or nil.
func (r *Run) Finish(ctx context.Context, stop error) Report {
	defer r.Close()
	ctx = context.WithoutCancel(ctx)
	report := Report{Run: r.ID, Stop: stop, Remaining: r.stillOpen(ctx)}
	before := preview.GroupTally{}
	for c := range r.selected {
		before.Add(c)
	}
	report.Before = before.Groups()
	report.After = preview.Groups(report.Remaining)
	report.Outcomes = r.outcomes
	if stop != nil {
		report.Stopped = dossier.CleanError(stop.Error())
	}
	crashPoint("before-finish")
	if err := r.Run.Finish(ctx, report.Report); err != nil {
		report.Stop = errors.Join(stop, err)
	}
	return report
}

// stillOpen lists what is left of the selection. Settling changes a dossier's history, and frees those
// that waited on it, so both kinds are judged once more, with the answers that they have.
func (r *Run) stillOpen(ctx context.Context) []*preview.Case {
	var outdated wave
	for c := range r.selected {
		latest, looked := r.view.latestLook(c.ID)
		mayBeOpen := latest != nil
		waited := !looked && len(c.WaitsOn()) > 0
		if mayBeOpen || waited {
			outdated = append(outdated, &attempt{Attempt: audit.Attempt{ID: c.ID}, before: c})
		}
	}
	_ = r.view.refresh(ctx, outdated, rowsOnly) // on failure, the last look stands

	var open []*preview.Case
	for c := range r.selected {
		if latest, looked := r.view.latestLook(c.ID); looked {
			c = latest
		}
		if c != nil && c.Open {
			open = append(open, c)
		}
	}
	return open
}
