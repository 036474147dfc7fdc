package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/replay"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/term"
)

func (c *cli) approveCommand() *cobra.Command {
	var flags changeFlags
	cmd := &cobra.Command{
		Use: "approve PLAN", GroupID: groupChange, Args: cobra.ExactArgs(1),
		Short: "Countersign a replay plan",
		Long: `Check a plan against the facts as they are now, and record your database role's approval of
that exact plan. It counts only for a replay by another role.`,
		Example:           `  reprise approve plan.json --reason "checked against the provider's dashboard"`,
		ValidArgsFunction: cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE:              func(cmd *cobra.Command, args []string) error { return c.approve(cmd.Context(), args[0], &flags) },
	}
	flags.add(cmd)
	return cmd
}

func (c *cli) approve(ctx context.Context, path string, flags *changeFlags) error {
	engine, view, err := c.begin(ctx, flags)
	if err != nil {
		return err
	}
	plan, err := c.readPlan(ctx, path)
	if err != nil {
		return err
	}
	_, cases, err := c.judgePlan(ctx, view, plan, preview.Selection{})
	if err != nil {
		return err
	}
	if len(cases) == 0 {
		return replay.Refusal(`nothing in this plan is replayable any more; make a new one with "reprise preview --out plan.json"`)
	}
	// The approval covers the whole plan, even what is not replayable just now, so it is the whole that is shown.
	stakes := term.Total(plan.Total())
	if err := c.confirm(ctx, flags, "Approve the replay of "+stakes+"?", "Planned by "+plan.Author+" at "+term.Moment(plan.CreatedAt)); err != nil {
		return err
	}
	run, err := engine.Note(ctx, flags.actor(), func(r *audit.Run) error { return r.Approve(ctx, plan.Digest, stakes) })
	if err != nil {
		return err
	}
	if c.out.JSON {
		term.Line(c.out, struct {
			Type     string      `json:"type"`
			Run      audit.RunID `json:"run"`
			Plan     string      `json:"plan"`
			Dossiers int         `json:"dossiers"`
		}{"summary", run, plan.Digest, len(plan.Dossiers)})
		return nil
	}
	c.out.Printf("Approved the replay of %s (run %s). Another database role can now run:\n", stakes, run)
	c.out.Commands("reprise replay --plan " + term.Quote(path) + ` --reason "…"`)
	return nil
}

// readPlan refuses a plan that was edited, or made on another database.
func (c *cli) readPlan(ctx context.Context, path string) (*replay.Plan, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, usagef(`%v; write a plan with "reprise preview --out plan.json"`, err)
	}
	defer func() { _ = file.Close() }()
	plan, err := replay.ReadPlan(file)
	if err != nil {
		return nil, err
	}
	identity, err := sqldb.Identity(ctx, c.app.Sources.DB)
	if err != nil {
		return nil, err
	}
	return plan, plan.CheckDatabase(identity, c.app.Sources.Database)
}

// judgePlan returns the plan's open dossiers and those that it still allows, and says why it dropped the others.
func (c *cli) judgePlan(ctx context.Context, view *preview.View, plan *replay.Plan, s preview.Selection) (selected, kept []*preview.Case, err error) {
	result, err := view.Judge(ctx, plan.Selection(s))
	if err != nil {
		return nil, nil, err
	}
	kept, dropped := plan.Shrink(result.Cases)
	const listed = 20
	for _, d := range dropped[:min(len(dropped), listed)] {
		c.out.Warn("Dropped " + d.Name() + " from the plan: " + d.Why + ".")
	}
	if len(dropped) > listed {
		c.out.Warn("Dropped " + term.Number(len(dropped)-listed) + " more.")
	}
	return result.Cases, kept, nil
}
