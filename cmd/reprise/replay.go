package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/replay"
	"github.com/reprise/reprise/internal/report"
)

type replayOptions struct {
	selection selectionFlags
	change    changeFlags
	limit     int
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
	usual := ops.DefaultPace()
	flags.IntVar(&o.limit, "limit", ops.DefaultLimit, "most dossiers to send; with --plan, the default is the whole plan")
	flags.IntVar(&o.pace.MaxWave, "max-wave", usual.MaxWave, "most dossiers in one wave")
	flags.IntVar(&o.pace.MaxFailures, "max-failures", usual.MaxFailures, "stop when this many have failed or are unknown")
	flags.StringArrayVar(&o.amounts, "max-amount", nil, "most money to send, as the `amount` \"500.00 EUR\"; one per currency")
	flags.Float64Var(&o.pace.Rate, "rate", 0, "most sends a second (default no limit)")
	flags.DurationVar(&o.pace.Wait, "wait", usual.Wait, "how long to follow each wave")
	flags.StringVar(&o.plan, "plan", "", "send only what this `file`, from preview --out, still allows")
	return cmd
}

// request reads the flags that need no configuration.
func (o *replayOptions) request() (ops.ReplayRequest, error) {
	request := ops.ReplayRequest{Pace: o.pace}
	if o.limited {
		request.Limit = &o.limit
	}
	for _, text := range o.amounts {
		ceiling, err := dossier.ParseMoney(text)
		if err != nil {
			return request, usagef("--max-amount: %v", err)
		}
		request.MaxAmount = append(request.MaxAmount, ceiling)
	}
	return request, request.CheckBounds()
}

func (c *cli) replay(ctx context.Context, o *replayOptions) error {
	request, err := o.request()
	if err != nil {
		return err
	}
	request.Selection, err = c.selection(&o.selection)
	if err != nil {
		return err
	}
	operations, caller, err := c.begin(&o.change)
	if err != nil {
		return err
	}
	request.Caller = caller
	if o.plan != "" {
		file, err := openPlan(o.plan)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		request.Plan = file
	}
	prepared, err := operations.PrepareReplay(ctx, request)
	if halted, ok := errors.AsType[*ops.HaltedError](err); ok {
		return fmt.Errorf("%w %s", audit.ErrHalted, report.HaltedBy(halted.Halt))
	}
	if err != nil {
		return err
	}
	pace := fmt.Sprintf("Waves of 1 to %d; stops at %s.", o.pace.MaxWave, report.Count(o.pace.MaxFailures, "failure"))
	return c.carryOut(ctx, &o.change, prepared, wording{verb: "Replay", note: pace, selection: o.selection.repeat()})
}
