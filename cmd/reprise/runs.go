package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/audit"
)

func (c *cli) runsCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use: "runs [RUN]", GroupID: groupLook, Args: cobra.MaximumNArgs(1),
		Short: "List runs, or show one run's before and after",
		Long:  "Show who is running now, what is unsettled, and what the latest runs did. With a run's number, show its report.",
		Example: `  reprise runs
  reprise runs 12`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return c.showRun(cmd.Context(), args[0])
			}
			return c.listRuns(cmd.Context(), limit)
		},
	}
	cmd.Flags().IntVar(&limit, "limit", 20, "latest runs to list, besides those that are running or unsettled")
	return cmd
}

func (c *cli) journal() (*audit.Reader, error) {
	app, err := c.open()
	if err != nil {
		return nil, err
	}
	return app.Sources.Journal, nil
}

func (c *cli) listRuns(ctx context.Context, limit int) error {
	journal, err := c.journal()
	if err != nil {
		return err
	}
	runs, err := journal.Runs(ctx, max(limit, 0))
	if err != nil {
		return err
	}
	halt, err := journal.Halted(ctx)
	if err == nil {
		c.out.Runs(runs, halt)
	}
	return err
}

func (c *cli) showRun(ctx context.Context, number string) error {
	id, err := audit.ParseRunID(number)
	if err != nil {
		return usageError(err.Error())
	}
	journal, err := c.journal()
	if err != nil {
		return err
	}
	run, err := journal.Run(ctx, id)
	if err != nil {
		return err
	}
	attempts, err := journal.AttemptsOf(ctx, id)
	if err == nil {
		c.out.Run(run, attempts)
	}
	return err
}
