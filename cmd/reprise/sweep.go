package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/report"
)

func (c *cli) sweepCommand() *cobra.Command {
	var o previewOptions
	cmd := &cobra.Command{
		Use: "sweep", GroupID: groupLook, Args: cobra.NoArgs,
		Short: "Find money at the provider that no row explains",
		Long: `List the provider's payments and compare them with your rows, including the
closed ones. Report payments that have no row, were made twice, have another
amount, or belong to a cancelled order. Also report rows that say succeeded but
have no payment. A read-only role is enough.

Exits 5 when it finds something, and 3 when a look-up failed.`,
		Example: `  reprise sweep --since 7d
  reprise sweep --flow payments --since 30d --html sweep.html --csv sweep.csv`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.limited = cmd.Flags().Changed("limit")
			if err := c.checkFiles(cmd, "html", "csv"); err != nil {
				return err
			}
			return c.sweep(cmd.Context(), o)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&o.selection.flows, "flow", nil, "only this `flow` (repeatable)")
	flags.StringVar(&o.selection.since, "since", "7d", "objects made at or after this `time`: 2h, 7d or a date")
	flags.StringVar(&o.selection.until, "until", "", "objects made at or before this `time`")
	flags.IntVar(&o.limit, "limit", 10,
		"list at most this many dossiers; --json and --csv have all of them unless you set this")
	flags.StringVar(&o.html, "html", "", "write a report to this `file`, as one self-contained page")
	flags.StringVar(&o.csv, "csv", "", "write the dossiers to this `file`, for a spreadsheet")
	return cmd
}

func (c *cli) sweep(ctx context.Context, o previewOptions) error {
	if o.limit < 0 {
		return usageError("--limit cannot be negative")
	}
	selection, err := c.selection(&o.selection)
	if err != nil {
		return err
	}
	request := ops.SweepRequest{Flows: selection.Flows, Since: selection.Since, Until: selection.Until, Warn: c.out.Warn}
	swept, err := c.ops.Sweep(ctx, request)
	if err != nil {
		return err
	}
	result := &preview.Result{Flows: swept.Flows, Cases: swept.Findings, Strays: []preview.Stray{}}
	page := report.Preview{Result: result, View: swept.View, Limit: o.listLimit(c.out.JSON)}
	written, err := c.writePreview(ctx, o, page)
	if err != nil {
		return err
	}
	c.out.Swept(swept.Listed)
	for _, finding := range swept.Findings {
		c.out.List(&page, finding)
	}
	c.out.Preview(page)
	c.out.Wrote(written...)
	if swept.Unsure > 0 {
		c.out.Warn(report.Count(swept.Unsure, "dossier") + " that may be wrong could not be looked up: " + swept.LookUpFailure)
	}
	switch {
	case len(swept.Findings) > 0:
		return exitWith(exitCheckFailed)
	case swept.Unsure > 0:
		return exitWith(exitTroubled)
	}
	return nil
}
