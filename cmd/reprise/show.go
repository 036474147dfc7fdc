package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/report"
)

func (c *cli) showCommand() *cobra.Command {
	var chosen selectionFlags
	var payload bool
	cmd := &cobra.Command{
		Use: "show ID", GroupID: groupLook, Args: cobra.ExactArgs(1),
		Short: "Explain one dossier, open or closed",
		Long: `Find a dossier by its key, its reference or a part of that, one of its "details" such as an e-mail
address, the id of its payment, charge or refund, its correlation id, or "table#id". Show its verdict
and why, the local and provider facts side by side, its timeline, and what waits on it.

Exits 2, with the matches, when the id is ambiguous, and 3 when the look-up failed.`,
		Example: `  reprise show pay-1042
  reprise show customer@example.com
  reprise show CMD-1042 --flow payments --payload`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.show(cmd.Context(), args[0], &chosen, payload) },
	}
	c.addSelection(cmd, &chosen)
	cmd.Flags().BoolVar(&payload, "payload", false, "show the payload's values, which may be personal data")
	return cmd
}

func (c *cli) show(ctx context.Context, id string, chosen *selectionFlags, payload bool) error {
	selection, err := c.selection(chosen)
	if err != nil {
		return err
	}
	local := c.out.LocalFacts()
	selection.Read = local.Offer
	shown, err := c.ops.Show(ctx, ops.ShowRequest{ID: id, Selection: selection, Payload: payload, Warn: c.out.Warn})
	local.Stop()
	if err != nil {
		return c.listMatches(err)
	}
	if c.out.JSON {
		report.Line(c.out.Stdout, report.StoryOf(shown.Detail))
		c.out.Counts([]*preview.Case{shown.Case})
	} else {
		c.out.Story(shown.Detail, payload)
	}
	if shown.Case.Unreachable() {
		return c.withGaps(shown.Gaps, exitWith(exitTroubled))
	}
	return c.withGaps(shown.Gaps, nil)
}

// listMatches prints the dossiers that an ambiguous id names, and passes the error on.
func (c *cli) listMatches(err error) error {
	if ambiguous, ok := errors.AsType[*ops.AmbiguousError](err); ok {
		c.out.Matches(ambiguous.Matches)
	}
	return err
}
