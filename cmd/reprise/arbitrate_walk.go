package main

import (
	"context"
	"fmt"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
	"github.com/reprise/reprise/internal/term"
)

// walk shows each dossier's evidence and asks for a decision. Each is recorded at once, as a run with its own reason.
func (c *cli) walk(ctx context.Context, o *arbitrateOptions, engine *change.Engine, view *preview.View, cases []*preview.Case) error {
	if c.out.JSON {
		return usageError("the walk is for a person; with --json, give --decision")
	}
	decided := 0
	for i, found := range cases {
		c.out.Printf("\n")
		c.out.Evidence(found)
		c.out.Printf("\n")
		title := fmt.Sprintf("%s · %d of %d · database %s", found.Name(), i+1, len(cases), view.Database)
		decision, err := c.out.AskDecision(ctx, found, title, o.change.reason)
		if err != nil {
			return err
		}
		if decision.Ruling == term.Quit {
			break
		}
		if decision.Ruling == term.Skip {
			continue
		}
		recorded, err := c.record(ctx, o.change, engine, view, found, decision)
		if err != nil {
			return err
		}
		if recorded {
			decided++
		}
	}
	c.out.Printf("\n%s needed a person; %d decided.\n", term.Count(len(cases), "dossier"), decided)
	c.out.Commands("reprise preview" + o.selection.repeat(true))
	return nil
}

func (c *cli) record(ctx context.Context, flags changeFlags, engine *change.Engine, view *preview.View, found *preview.Case, decision dossier.Decision) (bool, error) {
	flags.reason = decision.Reason
	decision.Reason = ""
	work, err := reconcile.Arbitrate(ctx, view, []*preview.Case{found}, decision)
	if err != nil {
		return false, err
	}
	if len(work.Changes) == 0 {
		c.out.Outcome(found.ID, work.Left[0].Outcome, work.Left[0].Detail)
		return false, nil
	}
	run, err := engine.Start(ctx, flags.actor(), view, []*preview.Case{found})
	if err != nil {
		return false, err
	}
	run.Progress = func(result change.Result) { c.out.Outcome(result.Before.ID, result.Outcome, result.Detail) }
	report := run.Finish(ctx, reconcile.Apply(ctx, run, work))
	return report.Outcomes[dossier.OutcomeSucceeded] == len(work.Changes), report.Stop
}
