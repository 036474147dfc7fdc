package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/status"
)

func (c *cli) statusCommand() *cobra.Command {
	var flows []string
	var cached bool
	cmd := &cobra.Command{
		Use: "status", GroupID: groupLook, Args: cobra.NoArgs,
		Short: "Show the indicators and the alerts",
		Long: `Show the indicators of each flow, and the alerts that fire, with their owner
and runbook. It asks the provider about the open dossiers, as preview does. An
indicator that cannot be measured is "n/a", or null in JSON. A read-only role
is enough, even before migrate.

Exits 5 while an alert fires. Otherwise, exits 3 when something could not be
read.`,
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
	operations, err := c.open()
	if err != nil {
		return err
	}
	reading, err := operations.Status(ctx, ops.StatusRequest{Flows: names, Cached: cached, Meter: &meter, Warn: c.out.Warn})
	if err != nil {
		return err
	}
	c.out.Status(reading.Report, reading.Halt)
	switch {
	case len(reading.Firing()) > 0:
		return exitWith(exitCheckFailed)
	case len(reading.Errors()) > 0:
		return exitWith(exitTroubled)
	}
	return nil
}
