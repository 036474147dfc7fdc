package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/purge"
	"github.com/reprise/reprise/internal/report"
	"github.com/reprise/reprise/internal/term"
)

func (c *cli) purgeCommand() *cobra.Command {
	var request ops.PurgeRequest
	var keys []string
	var flags changeFlags
	cmd := &cobra.Command{
		Use: "purge", GroupID: groupChange, Args: cobra.NoArgs,
		Short: "Erase what is past its retention, or one closed dossier's payloads",
		Long: `Erase the data that is older than the configuration allows.
"intentions.retention" applies to the kit's finished rows. A flow's "retention"
applies to raw webhooks and archived messages. It keeps what an open dossier
needs, and never changes your own tables. The journal records what was erased.

You cannot undo a purge, or roll back a run whose messages were erased.

Exits 2 when a retention is so short that a repeat can still arrive, or when
the dossier in --key is open.`,
		Example: `  reprise purge --dry-run
  reprise purge --yes
  reprise purge --key pay-1042 --reason "erasure request 77"`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(keys) > 1 || slices.Contains(keys, "") {
				return usageError("--key takes one key, which is not empty; run purge once for each")
			}
			request.Key = cmp.Or(keys...)
			return c.purge(cmd.Context(), request, &flags)
		},
	}
	cmd.Flags().StringSliceVar(&request.Flows, "flow", nil, "only this `flow` (repeatable)")
	cmd.Flags().StringArrayVar(&keys, "key", nil, "erase the payloads of the closed dossier with this `key`, whatever their age")
	cmd.Flags().StringArrayVar(&request.Scopes, "scope", nil, "with --key: the dossier's `scope`")
	flags.add(cmd)
	flags.addDryRun(cmd)
	return cmd
}

func (c *cli) purge(ctx context.Context, request ops.PurgeRequest, flags *changeFlags) error {
	operations, caller, err := c.begin(flags)
	if err != nil {
		return err
	}
	request.Caller = caller
	prepared, err := operations.PreparePurge(ctx, request)
	if err != nil {
		return err
	}
	erasures := prepared.Summary()
	total := purge.Total(erasures)
	if flags.dryRun || total == 0 {
		c.out.Purge(erasures, 0, flags.dryRun)
		return nil
	}
	question := "Erase " + report.Count(total, "item") + " for good?"
	if err := c.confirm(ctx, flags, question, term.Erasures(erasures)...); err != nil {
		return err
	}
	run, err := prepared.Run(ctx)
	if run != 0 {
		c.out.Purge(prepared.Summary(), run, false)
		c.summarised = true
	}
	return err
}
