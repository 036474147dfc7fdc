package main

import (
	"context"
	"io"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/report"
)

type previewOptions struct {
	selection selectionFlags
	all       bool
	limit     int
	limited   bool
	// These name files to write.
	plan, html, csv string
}

// fileLimit is how many dossiers go into a file: all of them, unless --limit was given.
func (o previewOptions) fileLimit() int {
	if !o.limited {
		return math.MaxInt
	}
	return o.limit
}

// listLimit is how many dossiers are printed. The default limit is only for people.
func (o previewOptions) listLimit(asJSON bool) int {
	if asJSON {
		return o.fileLimit()
	}
	return o.limit
}

func (c *cli) previewCommand() *cobra.Command {
	var o previewOptions
	cmd := &cobra.Command{
		Use: "preview", GroupID: groupLook, Args: cobra.NoArgs,
		Short: "Classify the open dossiers",
		Long: `Read your idempotency table and failure queue, ask the provider, and give each
dossier a class. It changes nothing, so a read-only role is enough.

  converged      the result is known; reconcile records it
  replayable     it is safe to send again; replay sends it
  to-fix         a person must correct something, or close it
  to-arbitrate   there is a doubt; a person must decide

With --all, --html writes a post-mortem: how much of the money at risk was
charged already, recovered, refunded or lost, and how much is still open.

Exits 3 when a look-up failed.`,
		Example: `  reprise preview
  reprise preview --code provider-refused --limit 50
  reprise preview --all --since 7d --code duplicate-effect
  reprise preview --html incident.html --csv dossiers.csv
  reprise preview --all --since 7d --html post-mortem.html
  reprise preview --flow payments --out plan.json`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.limited = cmd.Flags().Changed("limit")
			if err := c.checkFiles(cmd, "out", "html", "csv"); err != nil {
				return err
			}
			return c.preview(cmd.Context(), o)
		},
	}
	c.addSelection(cmd, &o.selection)
	cmd.Flags().BoolVar(&o.all, "all", false, "include closed dossiers")
	cmd.Flags().IntVar(&o.limit, "limit", 10,
		"list at most this many dossiers; --json, --csv and --out have all of them unless you set this")
	cmd.Flags().StringVar(&o.plan, "out", "", "write the replayable dossiers to this `file`, as a plan")
	cmd.Flags().StringVar(&o.html, "html", "", "write a report to this `file`, as one self-contained page")
	cmd.Flags().StringVar(&o.csv, "csv", "", "write the dossiers to this `file`, for a spreadsheet")
	return cmd
}

func (c *cli) preview(ctx context.Context, o previewOptions) error {
	if o.limit < 0 {
		return usageError("--limit cannot be negative")
	}
	saveMemory()
	selection, err := c.selection(&o.selection)
	if err != nil {
		return err
	}
	selection.All = o.all
	page := report.Preview{Limit: o.listLimit(c.out.JSON), Selection: o.selection.repeatWithoutFlows()}
	var kept []*preview.Case
	var exit error
	visit := func(judged *preview.Case) {
		c.out.List(&page, judged)
		if judged.Unreachable() {
			exit = exitWith(exitTroubled)
		}
		if o.html != "" || o.csv != "" || o.plan != "" {
			kept = append(kept, judged)
		}
	}
	seen, err := c.ops.Preview(ctx, ops.PreviewRequest{Selection: selection, Visit: visit, Warn: c.out.Warn})
	if err != nil {
		return err
	}
	page.Result = seen.Result
	page.View = seen.View
	page.Halt = seen.Halt
	page.Uncollected = seen.Uncollected
	page.Cases = kept
	written, err := c.writePreview(ctx, o, page)
	if err != nil {
		return err
	}
	c.out.Preview(page)
	c.out.Wrote(written...)
	return c.withGaps(seen.Gaps, exit)
}

// writePreview writes the files that were asked for, and says what each holds.
func (c *cli) writePreview(ctx context.Context, o previewOptions, page report.Preview) (written []string, err error) {
	if o.html != "" {
		writePage := c.writePreviewPage
		if o.all {
			writePage = c.writePostMortem
		}
		if err := writePage(ctx, o.html, page); err != nil {
			return nil, err
		}
		written = append(written, "the report to "+o.html+".")
	}
	if o.csv != "" {
		cases := page.Cases[:min(o.fileLimit(), len(page.Cases))]
		details, err := preview.DetailsOf(ctx, cases)
		if err != nil {
			return nil, err
		}
		if err := writeFile(o.csv, func(w io.Writer) error { return report.DossiersCSV(w, cases, details) }); err != nil {
			return nil, err
		}
		written = append(written, report.Count(len(cases), "dossier")+" to "+o.csv+".")
	}
	if o.plan != "" {
		plan, err := c.writePlan(ctx, o.plan, page.Cases, o.fileLimit())
		return append(written, plan), err
	}
	return written, nil
}

// writePlan writes a plan of at most limit dossiers, and says what it holds and what to do with it.
func (c *cli) writePlan(ctx context.Context, path string, cases []*preview.Case, limit int) (string, error) {
	plan, err := c.ops.MakePlan(ctx, author(""), cases, limit)
	if err != nil {
		return "", err
	}
	next := "Next: reprise replay --plan " + report.Quote(path) + ` --reason "…"`
	switch {
	case len(plan.Dossiers) == 0:
		next = "Nothing in this selection is replayable."
	case plan.NeedsApproval != "":
		next = "Next: reprise approve " + report.Quote(path) + ", by another database role: " + plan.NeedsApproval
	case plan.Limit < len(plan.Dossiers):
		next += " --limit " + strconv.Itoa(plan.Limit)
	}
	return "a plan of " + report.Total(plan.Total()) + ". " + next, writeFile(path, plan.Write)
}
