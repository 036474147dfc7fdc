package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
	"github.com/reprise/reprise/internal/replicas"
)

func (c *cli) reconcileCommand() *cobra.Command {
	var selection selectionFlags
	flags := changeFlags{reasonOptional: true}
	cmd := &cobra.Command{
		Use: "reconcile", GroupID: groupChange, Args: cobra.NoArgs,
		Short: "Bring local records in line with the provider; sends nothing",
		Long: `A converged dossier becomes succeeded, and its messages are archived and removed. One whose effect
is proven absent becomes failed_retryable, and one refused for good becomes failed_final.
Only the states under the flow's "writes" are written.

Exits 3 when a change or a look-up failed.`,
		Example: `  reprise reconcile --dry-run
  reprise reconcile --flow payments
  reprise reconcile --yes --json`,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.reconcile(cmd.Context(), &selection, &flags) },
	}
	c.addSelection(cmd, &selection)
	flags.add(cmd)
	flags.addDryRun(cmd)
	return cmd
}

func (c *cli) reconcile(ctx context.Context, chosen *selectionFlags, flags *changeFlags) error {
	selection, err := c.selection(chosen)
	if err != nil {
		return err
	}
	engine, view, err := c.begin(ctx, flags)
	if err != nil {
		return err
	}
	return c.withSoundFlows(ctx, view, selection, func(s preview.Selection) error {
		return c.withHidden(view, c.reconcileOf(ctx, chosen, flags, engine, view, s))
	})
}

func (c *cli) reconcileOf(ctx context.Context, chosen *selectionFlags, flags *changeFlags, engine *change.Engine, view *preview.View, selection preview.Selection) error {
	result, err := view.Judge(ctx, selection)
	if err != nil {
		return err
	}
	err = c.applyLocal(ctx, flags, localRun{engine: engine, view: view, selected: result.Cases,
		work: reconcile.Choose(result.Cases, len(selection.Keys) > 0), verb: "Reconcile", selection: chosen.repeat(true)})
	// From cron, a reconcile of whole flows stands in for their schedule.
	whole := chosen.repeat(false) == "" && len(chosen.classes)+len(chosen.codes) == 0
	if engine != nil && whole && (err == nil || errors.Is(err, exitWith(exitTroubled))) {
		for _, flow := range result.Flows {
			if flow.ReconcileEvery == 0 {
				continue
			}
			if err := replicas.NewStore(engine.Journal).CompletePass(ctx, flow.Name); err != nil {
				c.out.Warn("The pass could not be noted for the alerts: " + oneLine(err.Error()))
			}
		}
	}
	return err
}
