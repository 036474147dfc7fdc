package main

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"runtime/debug"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/replay"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/term"
)

// previewGarbagePercent trades some of a spare core for a third less memory than Go's default of 100.
const previewGarbagePercent = 40

type previewOptions struct {
	selection selectionFlags
	all       bool
	limit     int
	limited   bool
	// These name files to write.
	plan, html, csv string
}

func (c *cli) previewCommand() *cobra.Command {
	var o previewOptions
	cmd := &cobra.Command{
		Use: "preview", GroupID: groupLook, Args: cobra.NoArgs,
		Short: "Classify the open dossiers",
		Long: `Join the idempotency store and the failure queue, ask the provider, and say of each dossier
whether it is converged, replayable, to-fix or to-arbitrate. A read-only role is enough.

Exits 3 when a look-up failed.`,
		Example: `  reprise preview
  reprise preview --code provider-refused --limit 50
  reprise preview --all --since 7d --code duplicate-effect
  reprise preview --html incident.html --csv dossiers.csv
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
	cmd.Flags().BoolVar(&o.all, "all", false, "take in closed dossiers too")
	cmd.Flags().IntVar(&o.limit, "limit", 10, "dossiers to list; totals count everything, and so do --json, --csv and --out unless this is given")
	cmd.Flags().StringVar(&o.plan, "out", "", "write the replayable dossiers to this `file`, as a plan")
	cmd.Flags().StringVar(&o.html, "html", "", "write a report to this `file`, as one self-contained page")
	cmd.Flags().StringVar(&o.csv, "csv", "", "write the dossiers to this `file`, for a spreadsheet")
	return cmd
}

func (c *cli) preview(ctx context.Context, o previewOptions) error {
	if o.limit < 0 {
		return usageError("--limit cannot be negative")
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(previewGarbagePercent)
	}
	view, err := c.look()
	if err != nil {
		return err
	}
	selection, err := o.selection.parse(c.app.Config)
	if err != nil {
		return err
	}
	selection.All = o.all
	return c.withSoundFlows(ctx, view, selection, func(s preview.Selection) error { return c.withHidden(view, c.previewOf(ctx, o, view, s)) })
}

func (c *cli) previewOf(ctx context.Context, o previewOptions, view *preview.View, selection preview.Selection) (err error) {
	page := term.Preview{View: view, Limit: o.limit, Selection: o.selection.repeat(false)}
	page.Halt, err = view.Journal.Halted(ctx)
	if err != nil && !errors.Is(err, audit.ErrNoAccess) {
		return err
	}
	if !o.limited {
		o.limit = math.MaxInt
	}
	if c.out.JSON {
		page.Limit = o.limit
	}
	var kept []*preview.Case
	unreachable := false
	page.Result, err = view.Each(ctx, selection, func(judged *preview.Case) {
		c.out.List(&page, judged)
		unreachable = unreachable || judged.Unreachable()
		if o.html != "" || o.csv != "" || o.plan != "" {
			kept = append(kept, judged)
		}
	})
	if err != nil {
		return err
	}
	page.Cases = kept
	if err := view.AddKitStrays(ctx, c.app.Config, page.Result); err != nil {
		return err
	}
	written, err := c.writePreview(ctx, o, page)
	if err != nil {
		return err
	}
	c.out.Preview(page)
	c.out.Wrote(written...)
	if unreachable {
		return exitWith(exitTroubled)
	}
	return nil
}

// writePreview writes the files that were asked for, and says what each holds.
func (c *cli) writePreview(ctx context.Context, o previewOptions, page term.Preview) (written []string, err error) {
	if o.html != "" {
		origin, err := c.origin(page.View.Journal.Runs(ctx, term.PageRuns))
		if err != nil {
			return nil, err
		}
		if err := writeFile(o.html, func(w io.Writer) error { return term.PreviewPage(w, page, origin) }); err != nil {
			return nil, err
		}
		written = append(written, "the report to "+o.html+".")
	}
	if o.csv != "" {
		cases := page.Cases[:min(o.limit, len(page.Cases))]
		if err := writeFile(o.csv, func(w io.Writer) error { return term.DossiersCSV(w, cases) }); err != nil {
			return nil, err
		}
		written = append(written, term.Count(len(cases), "dossier")+" to "+o.csv+".")
	}
	if o.plan != "" {
		plan, err := c.writePlan(ctx, o.plan, replay.Choose(page.Cases, replay.Bounds{Limit: o.limit}).Cases)
		return append(written, plan), err
	}
	return written, nil
}

func (c *cli) writePlan(ctx context.Context, path string, cases []*preview.Case) (written string, err error) {
	sources := c.app.Sources
	identity, err := sqldb.Identity(ctx, sources.DB)
	if err != nil {
		return "", err
	}
	plan := replay.Plan{Database: sources.Database, Identity: identity, Author: author("")}
	plan.Seal(cases)
	next := "Next: reprise replay --plan " + term.Quote(path) + ` --reason "…"`
	if allowed, _ := replay.CheckLimit(cases, len(cases), false); allowed < len(cases) {
		next += " --limit " + strconv.Itoa(allowed)
	}
	if len(cases) == 0 {
		next = "Nothing in this selection is replayable."
	} else if why := replay.NeedsApproval(cases); why != "" {
		next = "Next: reprise approve " + term.Quote(path) + ", by another database role: " + why
	}
	return "a plan of " + term.Total(preview.Total(cases)) + ". " + next, writeFile(path, plan.Write)
}
