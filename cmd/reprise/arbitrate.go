package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
	"github.com/reprise/reprise/internal/term"
)

const maxArbitrations = 10_000

type arbitrateOptions struct {
	selection selectionFlags
	change    changeFlags
	id        string
	ruling    string
	decision  dossier.Decision
	limit     int
	limited   bool
}

func (c *cli) arbitrateCommand() *cobra.Command {
	var o arbitrateOptions
	cmd := &cobra.Command{
		Use: "arbitrate [ID]", GroupID: groupChange, Args: cobra.MaximumNArgs(1),
		Short: "Record a person's decision",
		Long: `Decide on one dossier, or on a selection of at most --limit. With no --decision, walk through the
dossiers that need a person. A decision sends nothing, and lapses when the facts that it saw change.

  produced      you checked that the effect exists (--external-id); reconcile then records it
  absent        you checked that it did not happen; replay may then send it
  abandon       close the dossier and archive its messages
  replace       close it, and link it to a new intention (--by)
  compensated   close it, recording the refund that you made (--external-id)
  resume        for partly-handled only: the next replay lets the handler finish
  note          write --reason into its timeline
  reopen        withdraw the last decision, and restore what it closed

Exits 3 when a decision is refused, as it is against the provider's evidence.`,
		Example: `  reprise arbitrate
  reprise arbitrate pay-1042 --decision compensated --external-id re_123 --reason "refunded the second charge"
  reprise arbitrate --code provider-refused --limit 50 --decision abandon --reason "customers were told"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.limited = cmd.Flags().Changed("limit")
			if len(args) == 1 {
				o.id = args[0]
				if o.id == "" {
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
	flags.StringVar(&o.decision.ExternalID, "external-id", "", "the provider's `id` of the effect (produced) or of the refund (compensated)")
	flags.StringVar(&o.decision.By, "by", "", "the `key` of the new intention (replace)")
	flags.IntVar(&o.limit, "limit", 10, "most dossiers to decide on")
	_ = cmd.RegisterFlagCompletionFunc("decision", cobra.FixedCompletions(words(reconcile.Rulings), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (o *arbitrateOptions) check() error {
	if o.limit < 1 || o.limit > maxArbitrations {
		return usagef("--limit must be from 1 to %d", maxArbitrations)
	}
	if o.ruling == "" {
		if !term.Interactive() || o.change.dryRun {
			return usageError("arbitrate needs --decision here; on a terminal, and without --dry-run, it can ask instead")
		}
		o.change.reasonOptional = true // each decision asks for its own
		return nil
	}
	rulings, err := oneOf("decision", []string{o.ruling}, reconcile.Rulings)
	if err != nil {
		return err
	}
	d := &o.decision
	s := o.selection
	d.Ruling = rulings[0]
	takesID := d.Ruling == dossier.RulingProduced || d.Ruling == dossier.RulingCompensated
	switch {
	case d.Ruling == dossier.RulingCompensated && d.ExternalID == "":
		return usageError("compensated needs --external-id, the refund's id at the provider")
	case d.Ruling == dossier.RulingReplace && d.By == "":
		return usageError("replace needs --by, the key of the new intention")
	case d.ExternalID != "" && !takesID, d.By != "" && d.Ruling != dossier.RulingReplace:
		return usageError("--external-id goes with produced and compensated only, and --by with replace")
	case !dossier.Storable(d.ExternalID) || !dossier.Storable(d.By):
		return usagef("--external-id and --by are text of at most %d bytes", dossier.MaxNameBytes)
	case o.id == "" && s.repeat(true) == "" && len(s.classes)+len(s.codes) == 0:
		return usageError("say what the decision is about: an ID, or a selection such as --code provider-refused")
	}
	return nil
}

func (c *cli) arbitrate(ctx context.Context, o *arbitrateOptions) error {
	if err := o.check(); err != nil {
		return err
	}
	selection, err := c.selection(&o.selection)
	if err != nil {
		return err
	}
	engine, view, err := c.begin(ctx, &o.change)
	if err != nil {
		return err
	}
	selected, cases, err := c.toArbitrate(ctx, o, view, selection)
	if err != nil {
		return err
	}
	if o.ruling == "" {
		return c.walk(ctx, o, engine, view, cases)
	}
	d := o.decision
	if (d.ExternalID != "" || d.By != "") && len(cases) > 1 {
		return usagef("--external-id and --by describe one dossier, and the selection has %d; name one by its key", len(cases))
	}
	for _, found := range cases {
		if d.Ruling == dossier.RulingProduced && d.ExternalID == "" && !found.Flow.Local() {
			return usageError("produced needs --external-id, the effect's id at the provider")
		}
	}
	work, err := reconcile.Arbitrate(ctx, view, cases, d)
	if err != nil {
		return err
	}
	again := o.selection.repeat(true)
	if o.id != "" {
		again = " --flow " + term.Quote(cases[0].ID.Flow) + " --key " + term.Quote(cases[0].Name())
	}
	return c.applyLocal(ctx, &o.change, localRun{engine: engine, view: view, selected: selected, work: work,
		verb: "Record " + o.ruling + " on", selection: again})
}

// toArbitrate returns the selection, and the bounded part of it to decide on.
func (c *cli) toArbitrate(ctx context.Context, o *arbitrateOptions, view *preview.View, s preview.Selection) (selected, cases []*preview.Case, err error) {
	if o.id != "" {
		found, err := c.findOne(ctx, view, s, o.id)
		return []*preview.Case{found}, []*preview.Case{found}, err
	}
	s.All = o.decision.Ruling == dossier.RulingReopen || len(s.Keys) > 0
	result, err := view.Judge(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	switch cases = result.Cases; {
	case o.ruling == "":
		cases = preview.Filter(cases, (*preview.Case).NeedsPerson)
		if !o.limited {
			return cases, cases, nil
		}
	case o.decision.Ruling == dossier.RulingReopen && len(s.Keys) == 0:
		cases = preview.Filter(cases, func(found *preview.Case) bool { return reconcile.Objection(found, dossier.RulingReopen) == "" })
	}
	if len(cases) > o.limit {
		c.out.Warn("The selection has " + term.Count(len(cases), "dossier") + "; --limit takes the oldest " + term.Number(o.limit) + ".")
	}
	return cases, cases[:min(len(cases), o.limit)], nil
}
