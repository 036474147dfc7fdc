package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
	"github.com/reprise/reprise/internal/report"
)

type arbitrateOptions struct {
	selection selectionFlags
	change    changeFlags
	ruling    string
	file      string
	request   ops.ArbitrateRequest
}

func (c *cli) arbitrateCommand() *cobra.Command {
	var o arbitrateOptions
	var limit int
	var saidByFile []string
	cmd := &cobra.Command{
		Use: "arbitrate [ID]", GroupID: groupChange, Args: cobra.MaximumNArgs(1),
		Short: "Record a person's decision",
		Long: `Record what you have decided about one dossier, or about a selection of at most
--limit dossiers. Without --decision, go through the dossiers that need a
person, a code at a time. A decision sends nothing. It stops applying when the
facts change.

  produced      the effect exists (--external-id); reconcile will record it
  absent        the effect did not happen; replay may send it
  not-ours      the look-alikes, or --external-id, belong to someone else
  abandon       close the dossier and archive its messages
  replace       close it, and link it to a new key (--by)
  compensated   close it, and record the refund that you made (--external-id)
  resume        let the handler finish, or try a failed finish again
  note          write --reason into its timeline, and hand it over (--assign)
  reopen        withdraw the decision that closed it, or else the last one

--from reads up to 10,000 decisions from a CSV file or an .xlsx workbook. Start
from "preview --csv", and fill in its columns decision and reason. Put an id or
a new key in decision_id. Every row is checked before anything is done.

Exits 3 when a decision is refused, because it contradicts the evidence or
would change nothing. With --from, a bad row refuses the whole file: exit 2.`,
		Example: `  reprise arbitrate
  reprise arbitrate pay-1042 --decision compensated --external-id re_123 --reason "refunded the second charge"
  reprise arbitrate --code provider-refused --limit 50 --decision abandon --reason "customers were told"
  reprise arbitrate pay-1042 --decision note --assign billing --reason "waiting for the bank"
  reprise arbitrate --from dossiers.csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("from") {
				if len(args) > 0 {
					return usageError("--from takes its keys from the file; leave the ID out")
				}
				if i := slices.IndexFunc(saidByFile, cmd.Flags().Changed); i >= 0 {
					return usagef("--from takes its dossiers and decisions from the file; leave --%s out", saidByFile[i])
				}
				return c.arbitrateFile(cmd.Context(), &o)
			}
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
	flags := cmd.Flags()
	flags.StringVar(&o.ruling, "decision", "", "the `decision`: "+strings.Join(words(reconcile.Rulings), ", "))
	flags.StringVar(&o.request.Decision.ExternalID, "external-id", "",
		"the provider's `id` of the effect (produced), the refund (compensated) or the object (not-ours)")
	flags.StringVar(&o.request.Decision.By, "by", "", "the `key` of the new intention (replace)")
	flags.StringVar(&o.request.Decision.Assignee, "assign", "", "hand the dossiers to this `name`, or to nobody (note)")
	flags.IntVar(&limit, "limit", ops.DefaultLimit, "decide on at most this many dossiers")
	// The flags so far say what to decide, and on which dossiers. A file says both by itself.
	flags.VisitAll(func(flag *pflag.Flag) { saidByFile = append(saidByFile, flag.Name) })
	flags.StringVar(&o.file, "from", "", "take the decisions from this `file`, a spreadsheet")
	o.change.add(cmd)
	o.change.addDryRun(cmd)
	_ = cmd.RegisterFlagCompletionFunc("decision", cobra.FixedCompletions(words(reconcile.Rulings), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (c *cli) arbitrate(ctx context.Context, o *arbitrateOptions) error {
	if o.ruling == "" {
		if o.request.Decision.Assignee != "" {
			return usageError("--assign goes with --decision note")
		}
		return c.walk(ctx, o)
	}
	request := o.request
	request.Decision.Ruling = dossier.Ruling(o.ruling)
	request.Decision.Assignee = strings.TrimSpace(request.Decision.Assignee)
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
	prompt := wording{verb: "Record " + o.ruling + " on", note: nothingIsSent, selection: o.repeat(prepared.Summary().Selected)}
	return c.carryOut(ctx, &o.change, prepared, prompt)
}

// repeat spells the selection again, for the commands that a report suggests. They take no ID, so it becomes a key.
func (o *arbitrateOptions) repeat(selected []*preview.Case) string {
	if o.request.ID == "" {
		return o.selection.repeat()
	}
	return " --flow " + report.Quote(selected[0].ID.Flow) + " --key " + report.Quote(selected[0].Name())
}
