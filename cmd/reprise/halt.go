package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/report"
)

func (c *cli) haltCommand() *cobra.Command {
	var flags changeFlags
	cmd := &cobra.Command{
		Use: "halt", GroupID: groupChange, Args: cobra.NoArgs,
		Short: "Stop all sending, for every operator",
		Long: `Stop every replay and the outbox relay. Both check for a halt before each send.
A running replay takes back the messages that no worker holds, and exits 4.
Your own workers keep running. This command does not ask for confirmation.`,
		Example: `  reprise halt --reason "customers report double charges"`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			flags.yes = true
			return c.setHalt(cmd.Context(), &flags, (*ops.Ops).PrepareHalt)
		},
	}
	flags.add(cmd)
	return cmd
}

func (c *cli) unhaltCommand() *cobra.Command {
	var flags changeFlags
	cmd := &cobra.Command{
		Use: "unhalt", GroupID: groupChange, Args: cobra.NoArgs,
		Short:   "Allow sending again",
		Long:    "Lift the halt. Replays that it stopped do not start again by themselves; the relay does.",
		Example: `  reprise unhalt --reason "cause found and fixed"`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.setHalt(cmd.Context(), &flags, (*ops.Ops).PrepareUnhalt)
		},
	}
	flags.add(cmd)
	return cmd
}

// haltPreparer is PrepareHalt or PrepareUnhalt.
type haltPreparer func(*ops.Ops, context.Context, ops.Caller) (*ops.PreparedHalt, error)

func (c *cli) setHalt(ctx context.Context, flags *changeFlags, prepare haltPreparer) error {
	operations, caller, err := c.begin(flags)
	if err != nil {
		return err
	}
	prepared, err := prepare(operations, ctx, caller)
	if err != nil {
		return err
	}
	// Only unhalt gets as far as the question.
	if err := c.confirm(ctx, flags, "Allow sending again, for every operator?"); err != nil {
		return err
	}
	return prepared.Run(ctx, c.printHalt)
}

func (c *cli) printHalt(done ops.HaltReport) {
	switch {
	case c.out.JSON:
		report.Line(c.out.Stdout, struct {
			Type        string      `json:"type"`
			Run         audit.RunID `json:"run"`
			Halted      bool        `json:"halted"`
			WithWorkers int         `json:"with_workers"`
		}{"summary", done.Run, done.Halted, done.WithWorkers})
	case done.Halted:
		c.out.Printf("Sending is halted for every operator (run %s). Already with the workers: %s.\n",
			done.Run, report.Count(done.WithWorkers, "message"))
		c.out.Commands("reprise runs", `reprise unhalt --reason "…"`)
	default:
		c.out.Printf("Sending is allowed again (run %s).\n", done.Run)
	}
}
