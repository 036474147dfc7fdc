package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/ops"
)

func (c *cli) reconcileCommand() *cobra.Command {
	var selection selectionFlags
	var flags changeFlags
	cmd := &cobra.Command{
		Use: "reconcile", GroupID: groupChange, Args: cobra.NoArgs,
		Short: "Bring local records in line with the provider; sends nothing",
		Long: `Write what the provider shows into your own records. Nobody is charged.

  The effect exists     write succeeded, and archive and remove the messages
  It did not happen     write failed_retryable
  It was refused        write failed_final, if the refusal is final

It writes only the states that the flow lists under "writes". If the flow has
"finish", it also makes your application finish the paid orders.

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
	saveMemory()
	selection, err := c.selection(chosen)
	if err != nil {
		return err
	}
	operations, caller, err := c.begin(flags)
	if err != nil {
		return err
	}
	prepared, err := operations.PrepareReconcile(ctx, ops.ReconcileRequest{Caller: caller, Selection: selection})
	if err != nil {
		return err
	}
	note := nothingIsSent
	for ch := range prepared.Changes() {
		if ch.Intent.Finish != "" {
			note = "No payment is sent again. A finish runs the application's own code, and cannot be rolled back."
			break
		}
	}
	return c.carryOut(ctx, flags, prepared, wording{verb: "Reconcile", note: note, selection: chosen.repeat()})
}
