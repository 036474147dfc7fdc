package main

import (
	"context"
	"fmt"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/report"
	"github.com/reprise/reprise/internal/term"
)

// walk shows each dossier's evidence and asks for a decision. Each is recorded at once, as a run with its own reason.
func (c *cli) walk(ctx context.Context, o *arbitrateOptions) error {
	if !term.Interactive() || o.change.dryRun {
		return usageError("arbitrate needs --decision here; on a terminal, and without --dry-run, it can ask instead")
	}
	if c.out.JSON {
		return usageError("the walk is for a person; with --json, give --decision")
	}
	request := o.request
	request.Caller = c.caller(&o.change)
	var err error
	request.Selection, err = c.selection(&o.selection)
	if err != nil {
		return err
	}
	surviveClosedPipe()
	walk, err := c.ops.StartWalk(ctx, request)
	if err != nil {
		return c.listMatches(err)
	}
	cases := walk.Cases()
	decided := 0
	for i, found := range cases {
		c.out.Printf("\n")
		c.out.Evidence(found, preview.Background{})
		c.out.Printf("\n")
		title := fmt.Sprintf("%s · %d of %d · database %s", found.Name(), i+1, len(cases), c.ops.Sources().Database)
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
		recorded, err := c.record(ctx, walk, found, decision)
		if err != nil {
			return err
		}
		if recorded {
			decided++
		}
	}
	c.out.Printf("\n%s needed a person; %d decided.\n", report.Count(len(cases), "dossier"), decided)
	c.out.Commands("reprise preview" + o.selection.repeat())
	return nil
}

// record prints the outcome of one decision, and reports whether it was recorded.
func (c *cli) record(ctx context.Context, walk *ops.Walk, found *preview.Case, decision dossier.Decision) (bool, error) {
	prepared, err := walk.Prepare(ctx, found, decision)
	if err != nil {
		return false, err
	}
	done, err := prepared.Run(ctx, func(result change.Result) {
		c.out.Outcome(result.Before.ID, result.Outcome, result.Detail)
	})
	if err != nil {
		return false, err
	}
	changes := len(prepared.Summary().Changes)
	return changes > 0 && done.Outcomes[dossier.OutcomeSucceeded] == changes, done.Stop
}
