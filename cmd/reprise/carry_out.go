package main

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/report"
	"github.com/reprise/reprise/internal/term"
)

// confirm shows the database and the stakes. Answering no ends the command, with nothing changed.
func (c *cli) confirm(ctx context.Context, f *changeFlags, question string, details ...string) error {
	if f.yes {
		return nil
	}
	yes, err := c.out.Confirm(ctx, question, append([]string{"Database: " + c.ops.Sources().Database}, details...)...)
	if err == nil && !yes {
		c.out.Warn("Nothing was changed.")
		return exitWith(0)
	}
	return err
}

const nothingIsSent = "Nothing is sent."

// wording is what differs between the prompts and reports of the commands that change dossiers.
type wording struct {
	// verb opens the question, and note ends its details.
	verb, note string
	// selection repeats the flags, for the commands that the report suggests.
	selection string
}

// carryOut confirms, runs and reports a prepared list of changes.
func (c *cli) carryOut(ctx context.Context, f *changeFlags, prepared *ops.Prepared, w wording) error {
	command := string(f.command)
	if f.dryRun {
		summary := prepared.Summary()
		c.out.DryRun(command, summary.Changes, summary.Left, summary.Selected)
		return c.withGaps(summary.Gaps, c.conclude(change.Untouched(summary.Selected)))
	}
	steps := 0 // with nothing to change, there is no progress to show
	if changes, left := prepared.Count(); changes > 0 {
		question := w.verb + " " + report.Total(term.Stakes(prepared.Changes())) + "?"
		cautions := term.Cautions(prepared.Changes())
		if f.yes {
			// No question will show them.
			for _, caution := range cautions {
				c.out.Warn(caution)
			}
		}
		details := slices.Concat(term.Intents(prepared.Changes()), cautions, []string{w.note})
		if err := c.confirm(ctx, f, question, details...); err != nil {
			return c.withGaps(prepared.Gaps(), err)
		}
		steps = changes + left
	}
	progress := c.out.Progress(command, steps)
	done, err := prepared.Run(ctx, progress.Add)
	if err != nil {
		return err
	}
	progress.Report(command, done, w.selection)
	return c.withGaps(prepared.Gaps(), c.conclude(done))
}

// conclude gives a printed report its exit code.
func (c *cli) conclude(done change.Report) error {
	c.summarised = true
	if done.Stop == nil && done.Troubled() {
		return exitWith(exitTroubled)
	}
	return done.Stop
}
