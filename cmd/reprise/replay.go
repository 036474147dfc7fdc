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
		Short: "Send a limited batch of replayable dossiers, with their original keys",
		Long: `Hand replayable messages back to your application, oldest first. The first wave
has one dossier, and the size doubles while nothing fails. reprise checks each
dossier again just before it sends it, and then waits for the result.

Exits 3 when something failed or has no known result. Exits 4 when
--max-failures, a duplicate effect or a halt stopped the run.`,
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
	flags.IntVar(&o.limit, "limit", ops.DefaultLimit,
		"send at most this many dossiers; with --plan, the default is the whole plan")
	flags.IntVar(&o.pace.MaxWave, "max-wave", usual.MaxWave, "put at most this many dossiers in one wave")
	flags.IntVar(&o.pace.MaxFailures, "max-failures", usual.MaxFailures, "stop when this many have failed or are unknown")
	flags.StringArrayVar(&o.amounts, "max-amount", nil,
		"send at most this `amount`, such as \"500.00 EUR\"; give one for each currency")
	flags.Float64Var(&o.pace.Rate, "rate", 0, "send at most this many dossiers a second (default no limit)")
	flags.DurationVar(&o.pace.Wait, "wait", usual.Wait, "how long to wait for the results of each wave")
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
		return fmt.Errorf("%w %s", audit.ErrHalted, c.out.Zone.HaltedBy(halted.Halt))
	}
	if err != nil {
		return err
	}
	pace := fmt.Sprintf("Waves of 1 to %d; stops at %s.", o.pace.MaxWave, report.Count(o.pace.MaxFailures, "failure"))
	return c.carryOut(ctx, &o.change, prepared, wording{verb: "Replay", note: pace, selection: o.selection.repeat()})
}
