package main

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/render"
	"github.com/reprise/reprise/internal/replay"
	"github.com/reprise/reprise/internal/sqldb"
)

type previewOptions struct {
	selection selectionFlags
	all       bool
	limit     int
	limited   bool
	plan      string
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
  reprise preview --code duplicate-effect
  reprise preview --all --since 7d
  reprise preview --flow payments --out plan.json`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.limited = cmd.Flags().Changed("limit")
			return c.preview(cmd.Context(), o)
		},
	}
	c.addSelection(cmd, &o.selection)
	cmd.Flags().BoolVar(&o.all, "all", false, "take in closed dossiers too")
	cmd.Flags().IntVar(&o.limit, "limit", 10, "dossiers to list; totals count everything, and so do --json and --out unless this is given")
	cmd.Flags().StringVar(&o.plan, "out", "", "write the replayable dossiers to this `file`, as a plan")
	return cmd
}

func (c *cli) preview(ctx context.Context, o previewOptions) error {
	if o.limit < 0 {
		return usageError("--limit cannot be negative")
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
	result, err := view.Judge(ctx, selection)
	if err != nil {
		return err
	}
	if err := view.AddKitStrays(ctx, c.app.Config, result); err != nil {
		return err
	}
	halt, err := view.Journal.Halted(ctx)
	if err != nil && !errors.Is(err, audit.ErrNoAccess) {
		return err
	}
	page := render.Preview{Result: result, View: view, Limit: o.limit, Selection: o.selection.repeat(false), Halt: halt}
	if !o.limited {
		o.limit = math.MaxInt
	}
	if c.out.JSON {
		page.Limit = o.limit
	}
	if o.plan != "" {
		if err := c.writePlan(ctx, o.plan, replay.Choose(result.Cases, replay.Bounds{Limit: o.limit}).Cases); err != nil {
			return err
		}
	}
	c.out.Preview(page)
	if slices.ContainsFunc(result.Cases, (*preview.Case).Unreachable) {
		return exitWith(exitTroubled)
	}
	return nil
}

func (c *cli) writePlan(ctx context.Context, path string, cases []*preview.Case) error {
	sources := c.app.Sources
	identity, err := sqldb.Identity(ctx, sources.DB)
	if err != nil {
		return err
	}
	plan := replay.Plan{Database: sources.Database, Identity: identity, Author: author("")}
	plan.Seal(cases)
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if err := errors.Join(plan.Write(file), file.Close()); err != nil {
		return err
	}
	next := "reprise replay --plan " + render.Quote(path)
	if why := replay.NeedsApproval(cases); why != "" {
		next = "reprise approve " + render.Quote(path) + ", by another database role: " + why
	}
	c.out.Warn("Wrote a plan of " + render.Total(preview.Total(cases)) + ". Next: " + next)
	return nil
}
