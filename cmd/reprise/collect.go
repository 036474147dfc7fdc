package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/report"
	"github.com/reprise/reprise/internal/term"
)

func (c *cli) collectCommand() *cobra.Command {
	var request ops.CollectRequest
	var flags changeFlags
	cmd := &cobra.Command{
		Use: "collect", GroupID: groupChange, Args: cobra.NoArgs,
		Short: "Move RabbitMQ's dead letters into the journal, where they can be read",
		Long: `RabbitMQ cannot show a message without delivering it, so preview only counts its dead letters.
collect moves all of them to a table of the journal, also those that belong to no flow.
It commits each message before the broker may forget it. replay and serve collect by themselves.

Exits 2 when a queue was left out: its broker cannot be read, or three collections in a row were cut short.`,
		Example: `  reprise collect
  reprise collect --flow payments --yes
  reprise collect --return --reason "another team reads these"`,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.collect(cmd.Context(), request, &flags) },
	}
	cmd.Flags().StringSliceVar(&request.Flows, "flow", nil, "only the queues of this `flow` (repeatable)")
	cmd.Flags().BoolVar(&request.Return, "return", false,
		"put every collected message back in its dead-letter queue; needs --reason")
	cmd.Flags().BoolVar(&request.Resume, "resume", false,
		"go on after three collections were cut short; needs --reason")
	flags.add(cmd)
	flags.addDryRun(cmd)
	return cmd
}

func (c *cli) collect(ctx context.Context, request ops.CollectRequest, flags *changeFlags) error {
	operations, caller, err := c.begin(flags)
	if err != nil {
		return err
	}
	request.Caller = caller
	prepared, err := operations.PrepareCollect(ctx, request)
	if err != nil {
		return err
	}
	if len(prepared.Summary()) == 0 {
		return c.withGaps(prepared.Gaps, nil)
	}
	done := report.Collection{Returned: request.Return, DryRun: flags.dryRun}
	if !flags.dryRun && prepared.Total() > 0 {
		question := "Move " + report.Count(prepared.Total(), "message") + " from RabbitMQ to the journal?"
		if request.Return {
			question = "Put " + report.Count(prepared.Total(), "message") + " back in RabbitMQ?"
		}
		if err := c.confirm(ctx, flags, question, append(term.Moves(prepared.Summary()), nothingIsSent)...); err != nil {
			return err
		}
		done.Run, err = prepared.Run(ctx)
		if done.Run == 0 {
			return err
		}
	}
	done.Moves = prepared.Summary()
	done.Total = prepared.Total()
	c.out.Collection(done)
	c.summarised = true
	return c.withGaps(prepared.Gaps, err)
}
