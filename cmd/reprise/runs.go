package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/report"
)

func (c *cli) runsCommand() *cobra.Command {
	var limit int
	var html string
	cmd := &cobra.Command{
		Use: "runs [RUN]", GroupID: groupLook, Args: cobra.MaximumNArgs(1),
		Short: "List runs, or show one run's before and after",
		Long:  "Show who is running now, what is unsettled, and what the latest runs did. With a run's number, show its report.",
		Example: `  reprise runs
  reprise runs 12
  reprise runs 12 --html run-12.html`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := c.checkFiles(cmd, "html"); err != nil {
				return err
			}
			switch {
			case len(args) == 1:
				return c.showRun(cmd.Context(), args[0], html)
			case html != "":
				return usageError(`--html writes one run's report; give its number, which "reprise runs" lists`)
			}
			return c.listRuns(cmd.Context(), limit)
		},
	}
	cmd.Flags().IntVar(&limit, "limit", 20, "latest runs to list, besides those that are running or unsettled")
	cmd.Flags().StringVar(&html, "html", "", "write the run's report to this `file`, as one self-contained page")
	return cmd
}

func (c *cli) journal() (*audit.Reader, error) {
	operations, err := c.open()
	if err != nil {
		return nil, err
	}
	return operations.Journal(), nil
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

func (c *cli) showRun(ctx context.Context, number, html string) error {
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
	if err != nil {
		return err
	}
	if html != "" {
		origin, err := c.origin(journal.RunsAround(ctx, id))
		if err != nil {
			return err
		}
		if err := writeFile(html, func(w io.Writer) error { return report.RunPage(w, run, attempts, origin) }); err != nil {
			return err
		}
		defer c.out.Wrote("the report to " + html + ".")
	}
	c.out.Run(run, attempts)
	return nil
}
