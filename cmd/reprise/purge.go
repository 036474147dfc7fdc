package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/purge"
	"github.com/reprise/reprise/internal/term"
)

func (c *cli) purgeCommand() *cobra.Command {
	var selection preview.Selection
	flags := changeFlags{reasonOptional: true}
	cmd := &cobra.Command{
		Use: "purge", GroupID: groupChange, Args: cobra.NoArgs,
		Short: "Erase what is past its retention, or one closed dossier's payloads",
		Long: `Apply the retentions that the configuration states: "intentions.retention" to the kit's finished rows,
and a flow's "retention" to raw webhooks and archived messages. It spares what an open dossier needs,
and touches none of the application's own tables. The journal says what was erased, and still verifies.

Erasing cannot be undone, and a run whose messages are erased can no longer be rolled back.
Exits 2 for a retention that ends while a replay can still arrive, or for a --key that is open.`,
		Example: `  reprise purge --dry-run
  reprise purge --yes
  reprise purge --key pay-1042 --reason "erasure request 77"`,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.purge(cmd.Context(), selection, &flags) },
	}
	cmd.Flags().StringSliceVar(&selection.Flows, "flow", nil, "only this `flow` (repeatable)")
	cmd.Flags().StringArrayVar(&selection.Keys, "key", nil, "erase the payloads of the closed dossier with this `key`, whatever their age")
	cmd.Flags().StringArrayVar(&selection.Scopes, "scope", nil, "with --key: the dossier's `scope`")
	flags.add(cmd)
	flags.addDryRun(cmd)
	return cmd
}

func (c *cli) purge(ctx context.Context, selection preview.Selection, flags *changeFlags) error {
	switch {
	case len(selection.Keys) > 1 || (len(selection.Keys) == 1 && selection.Keys[0] == ""):
		return usageError("--key takes one key, which is not empty; run purge once for each")
	case len(selection.Keys) == 0 && len(selection.Scopes) > 0:
		return usageError("--scope goes with --key; retentions apply to whole flows")
	}
	if _, err := c.open(); err != nil {
		return err
	}
	flows, err := c.flows(selection.Flows)
	if err != nil {
		return err
	}
	var chores []*purge.Chore
	if len(selection.Keys) == 0 {
		chores, err = purge.Expired(c.app.Config, flows, time.Now())
		if err != nil {
			return err
		}
	}
	engine, view, err := c.begin(ctx, flags)
	if err == nil && len(selection.Keys) > 0 {
		chores, err = purge.One(ctx, c.app.Config, view, selection)
	}
	if refusal, ok := errors.AsType[purge.Refusal](err); ok {
		return usageError(refusal)
	} else if err != nil {
		return err
	}
	total, err := purge.Count(ctx, view, chores)
	if err != nil {
		return err
	}
	if flags.dryRun || total == 0 {
		c.out.Purge(chores, 0, flags.dryRun)
		return nil
	}
	if err := c.confirm(ctx, flags, "Erase "+term.Count(total, "item")+" for good?", term.Chores(chores)...); err != nil {
		return err
	}
	run, err := purge.Apply(ctx, engine, view, flags.actor(), chores)
	if run != 0 {
		c.out.Purge(chores, run, false)
		c.summarised = true
	}
	return err
}
