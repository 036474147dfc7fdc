package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/reconcile"
	"github.com/reprise/reprise/internal/report"
)

type arbitrateOptions struct {
	selection selectionFlags
	change    changeFlags
	ruling    string
	request   ops.ArbitrateRequest
}

func (c *cli) arbitrateCommand() *cobra.Command {
	var o arbitrateOptions
	var limit int
	cmd := &cobra.Command{
		Use: "arbitrate [ID]", GroupID: groupChange, Args: cobra.MaximumNArgs(1),
		Short: "Record a person's decision",
		Long: `Record what you have decided about one dossier, or about a selection of at most
--limit dossiers. Without --decision, go through the dossiers that need a
person, one by one. A decision sends nothing. It stops applying when the facts
change.

  produced      the effect exists (--external-id); reconcile will record it
  absent        the effect did not happen; replay may send it
  not-ours      the look-alikes, or --external-id, belong to someone else
  abandon       close the dossier and archive its messages
  replace       close it, and link it to a new key (--by)
  compensated   close it, and record the refund that you made (--external-id)
  resume        let the handler finish, or try a failed finish again
  note          write --reason into its timeline
  reopen        withdraw the decision that closed it, or else the last one

Exits 3 when a decision is refused, because it contradicts the evidence or
would change nothing.`,
		Example: `  reprise arbitrate
  reprise arbitrate pay-1042 --decision compensated --external-id re_123 --reason "refunded the second charge"
  reprise arbitrate --code provider-refused --limit 50 --decision abandon --reason "customers were told"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("limit") {
				o.request.Limit = &limit
			}
			if len(args) == 1 {
				o.request.ID = args[0]
				if o.request.ID == "" {
					return usageError("the ID is empty; give a key, or leave it out to choose with flags")
				}
			}
			return c.arbitrate(cmd.Context(), &o)
		},
	}
	c.addSelection(cmd, &o.selection)
	o.change.add(cmd)
	o.change.addDryRun(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.ruling, "decision", "", "the `decision`: "+strings.Join(words(reconcile.Rulings), ", "))
	flags.StringVar(&o.request.Decision.ExternalID, "external-id", "",
		"the provider's `id` of the effect (produced), the refund (compensated) or the object (not-ours)")
	flags.StringVar(&o.request.Decision.By, "by", "", "the `key` of the new intention (replace)")
	flags.IntVar(&limit, "limit", ops.DefaultLimit, "decide on at most this many dossiers")
	_ = cmd.RegisterFlagCompletionFunc("decision", cobra.FixedCompletions(words(reconcile.Rulings), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (c *cli) arbitrate(ctx context.Context, o *arbitrateOptions) error {
	if o.ruling == "" {
		return c.walk(ctx, o)
	}
	request := o.request
	request.Decision.Ruling = dossier.Ruling(o.ruling)
	if why := reconcile.Malformed(request.Decision); why != "" {
		return usageError(why)
	}
	var err error
	request.Selection, err = c.selection(&o.selection)
	if err != nil {
		return err
	}
	operations, caller, err := c.begin(&o.change)
	if err != nil {
		return err
	}
	request.Caller = caller
	prepared, err := operations.PrepareArbitrate(ctx, request)
	if err != nil {
		return c.listMatches(err)
	}
	again := o.selection.repeat()
	if request.ID != "" {
		found := prepared.Summary().Selected[0]
		again = " --flow " + report.Quote(found.ID.Flow) + " --key " + report.Quote(found.Name())
	}
	prompt := wording{verb: "Record " + o.ruling + " on", note: nothingIsSent, selection: again}
	return c.carryOut(ctx, &o.change, prepared, prompt)
}
