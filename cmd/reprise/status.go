package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/status"
)

func (c *cli) statusCommand() *cobra.Command {
	var flows []string
	var cached bool
	cmd := &cobra.Command{
		Use: "status", GroupID: groupLook, Args: cobra.NoArgs,
		Short: "Show the indicators and the alerts",
		Long: `Measure each flow, and say which alerts fire, with their owner and their runbook. It asks the provider
about the open dossiers, as preview does. What a source cannot tell is "n/a", or null in JSON.
A read-only role is enough, also before migrate.

Exits 5 while an alert fires, else 3 when something could not be read.`,
		Example: `  reprise status
  reprise status --flow payments --json
  reprise status --cached`,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.status(cmd.Context(), flows, cached) },
	}
	cmd.Flags().StringSliceVar(&flows, "flow", nil, "only this `flow` (repeatable)")
	cmd.Flags().BoolVar(&cached, "cached", false, "ask no provider: use the answers that serve has stored")
	return cmd
}

func (c *cli) status(ctx context.Context, names []string, cached bool) error {
	var meter status.Meter
	c.hooks = meter.Hooks
	view, err := c.look()
	if err != nil {
		return err
	}
	flows, err := c.flows(names)
	if err != nil {
		return err
	}
	report := status.Reader{Config: c.app.Config, Sources: view.Sources, Cached: cached}.Report(ctx, view, flows)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	errs := report.Errors()
	if len(errs) > 0 && len(report.Firing()) == 0 && !slices.ContainsFunc(report.Flows, (*status.Flow).Read) && len(report.Events.Sources) == 0 {
		return errs[0]
	}
	if !cached {
		report.Providers = meter.Providers(flows)
	}
	halt, _ := view.Journal.Halted(ctx) // a journal that cannot be read has been reported
	c.out.Status(report, halt)
	switch {
	case len(report.Firing()) > 0:
		return exitWith(exitCheckFailed)
	case len(errs) > 0:
		return exitWith(exitTroubled)
	}
	return nil
}

// flows gives the flows that --flow names, or all of them.
func (c *cli) flows(names []string) ([]*preview.Flow, error) {
	_, err := oneOf("flow", names, flowNames(c.app.Config))
	return slices.DeleteFunc(slices.Clone(c.app.Sources.Flows), func(f *preview.Flow) bool {
		return len(names) > 0 && !slices.Contains(names, f.Name)
	}), err
}
