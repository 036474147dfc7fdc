package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/replay"
	"github.com/reprise/reprise/internal/term"
)

type replayOptions struct {
	selection selectionFlags
	change    changeFlags
	bounds    replay.Bounds
	pace      replay.Options
	amounts   []string
	plan      string
	limited   bool
}

func (c *cli) replayCommand() *cobra.Command {
	var o replayOptions
	cmd := &cobra.Command{
		Use: "replay", GroupID: groupChange, Args: cobra.NoArgs,
		Short: "Send a bounded batch of replayable dossiers, with their original keys",
		Long: `Hand commands back to the application, oldest first, in waves that start at one dossier and double
while all goes well. Each dossier is looked at again just before it is sent, and followed to its result.

Exits 3 when something failed or is unknown, and 4 when the threshold or a halt stopped the run.`,
		Example: `  reprise replay --dry-run
  reprise replay --limit 10 --reason "provider outage is over"
  reprise replay --limit 500 --max-failures 3 --max-amount "20000.00 EUR" --reason "first ten went well"
  reprise replay --plan plan.json --reason "approved plan"`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.limited = cmd.Flags().Changed("limit")
			return c.replay(cmd.Context(), &o)
		},
	}
	c.addSelection(cmd, &o.selection)
	o.change.add(cmd)
	o.change.addDryRun(cmd)
	flags := cmd.Flags()
	flags.IntVar(&o.bounds.Limit, "limit", 10, "most dossiers to send; with --plan, the default is the whole plan")
	flags.IntVar(&o.pace.MaxWave, "max-wave", 50, "most dossiers in one wave")
	flags.IntVar(&o.pace.MaxFailures, "max-failures", 1, "stop when this many have failed or are unknown")
	flags.StringArrayVar(&o.amounts, "max-amount", nil, "most money to send, as the `amount` \"500.00 EUR\"; one per currency")
	flags.Float64Var(&o.pace.Rate, "rate", 0, "most sends a second (default no limit)")
	flags.DurationVar(&o.pace.Wait, "wait", 2*time.Minute, "how long to follow each wave")
	flags.StringVar(&o.plan, "plan", "", "send only what this `file`, from preview --out, still allows")
	return cmd
}

func (o *replayOptions) check() error {
	switch {
	case o.bounds.Limit < 1 || o.pace.MaxFailures < 1:
		return usageError("--limit and --max-failures must be 1 or more")
	case o.pace.MaxWave < 1 || o.pace.MaxWave > replay.MaxWave:
		return usagef("--max-wave must be from 1 to %d", replay.MaxWave)
	case o.pace.Rate != 0 && !(o.pace.Rate >= 0.001 && o.pace.Rate <= 1e6):
		return usageError("--rate must be from 0.001 to 1000000 sends a second")
	case o.pace.Wait <= 0 || o.pace.Wait > 24*time.Hour:
		return usageError("--wait must be more than 0 and at most 24h")
	}
	for _, text := range o.amounts {
		ceiling, err := dossier.ParseMoney(text)
		if err != nil {
			return usagef("--max-amount: %v", err)
		}
		if ceiling.Minor < 0 || slices.ContainsFunc(o.bounds.MaxAmount, func(m dossier.Money) bool { return m.Currency == ceiling.Currency }) {
			return usagef("--max-amount takes one amount per currency, and none below zero; look at %s", ceiling.Currency)
		}
		o.bounds.MaxAmount = append(o.bounds.MaxAmount, ceiling)
	}
	return nil
}

func (c *cli) replay(ctx context.Context, o *replayOptions) (err error) {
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
	defer func() { err = c.withHidden(view, err) }()
	if !o.change.dryRun {
		if halt, err := view.Journal.Halted(ctx); err != nil {
			return err
		} else if halt != nil {
			return fmt.Errorf("%w %s", audit.ErrHalted, term.HaltedBy(halt))
		}
	}
	selected, batch, err := c.chooseBatch(ctx, o, view, selection)
	if err != nil {
		return err
	}
	if o.change.dryRun {
		c.out.DryRun("replay", replay.Changes(batch), nil, selected)
		return c.conclude(change.Untouched(selected))
	}
	report := change.Untouched(selected)
	if len(batch) == 0 {
		c.out.Progress("replay", 0).Report("replay", report, o.selection.repeat(true))
		return c.conclude(report)
	}
	details := append(term.Intents(replay.Changes(batch)),
		fmt.Sprintf("Waves of 1 to %d; stops at %s.", o.pace.MaxWave, term.Count(o.pace.MaxFailures, "failure")))
	if err := c.confirm(ctx, &o.change, "Replay "+term.Total(preview.Total(batch))+"?", details...); err != nil {
		return err
	}
	run, err := engine.Start(ctx, o.change.actor(), view, selected)
	if err != nil {
		return err
	}
	progress := c.out.Progress("replay", len(batch))
	run.Progress = progress.Add
	report = run.Finish(ctx, replay.Send(ctx, run, batch, o.pace))
	progress.Report("replay", report, o.selection.repeat(true))
	return c.conclude(report)
}

// chooseBatch judges the selection, and freezes the list that the bounds, the plan and the approvals allow.
func (c *cli) chooseBatch(ctx context.Context, o *replayOptions, view *preview.View, selection preview.Selection) (selected, batch []*preview.Case, err error) {
	var plan *replay.Plan
	var candidates []*preview.Case
	if o.plan != "" {
		plan, err = c.readPlan(ctx, o.plan)
		if err != nil {
			return nil, nil, err
		}
		selected, candidates, err = c.judgePlan(ctx, view, plan, selection)
		if !o.limited {
			o.bounds.Limit = len(candidates)
		}
	} else {
		var result *preview.Result
		result, err = view.Judge(ctx, selection)
		if err == nil {
			selected = result.Cases
			candidates = result.Cases
		}
	}
	if err != nil {
		return nil, nil, err
	}
	o.bounds.Limit, err = replay.CheckLimit(candidates, o.bounds.Limit, o.limited || plan != nil)
	if err != nil {
		return nil, nil, err
	}
	chosen := replay.Choose(candidates, o.bounds)
	for _, why := range slices.Sorted(maps.Keys(chosen.Held)) {
		c.out.Warn("Left out " + term.Count(chosen.Held[why], "replayable dossier") + ": " + why + ".")
	}
	for _, held := range candidates {
		if holder := held.Past().HeldBy; holder != "" {
			c.out.Warn("Left out " + held.Name() + ": it is held by " + holder + ".")
		}
	}
	if o.change.dryRun {
		if why := replay.NeedsApproval(chosen.Cases); why != "" {
			c.out.Warn("To be sent, " + why + ".")
		}
		return selected, chosen.Cases, nil
	}
	return selected, chosen.Cases, replay.CheckApproval(ctx, view.Journal, plan, chosen.Cases)
}
