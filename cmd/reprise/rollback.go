package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/ops"
)

func (c *cli) rollbackCommand() *cobra.Command {
	var flags changeFlags
	var keys []string
	cmd := &cobra.Command{
		Use: "rollback RUN", GroupID: groupChange, Args: cobra.ExactArgs(1),
		Short: "Undo a run's local changes",
		Long: `Restore the states, external ids and messages that a run changed. The rollback
is itself a run in the journal. Afterwards, reconcile skips these dossiers
unless you name them with --key.

A dossier is refused if something was sent, if its rows have changed since, or
if statements ran and the flow has no "on_rollback". A rollback never undoes an
effect at the provider. For that, you need a refund.

Exits 3 when a dossier is refused.`,
		Example: `  reprise rollback 12 --dry-run
  reprise rollback 12 --reason "the reference was mapped to the wrong column"`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.rollback(cmd.Context(), args[0], keys, &flags) },
	}
	flags.add(cmd)
	flags.addDryRun(cmd)
	cmd.Flags().StringArrayVar(&keys, "key", nil, "only this idempotency `key` (repeatable)")
	return cmd
}

func (c *cli) rollback(ctx context.Context, number string, keys []string, flags *changeFlags) error {
	id, err := audit.ParseRunID(number)
	if err != nil {
		return usageError(err.Error())
	}
	operations, caller, err := c.begin(flags)
	if err != nil {
		return err
	}
	prepared, err := operations.PrepareRollback(ctx, ops.RollbackRequest{Caller: caller, Run: id, Keys: keys})
	if err != nil {
		return err
	}
	return c.carryOut(ctx, flags, prepared, wording{verb: "Roll back", note: nothingIsSent})
}
