package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/report"
)

func (c *cli) approveCommand() *cobra.Command {
	var flags changeFlags
	cmd := &cobra.Command{
		Use: "approve PLAN", GroupID: groupChange, Args: cobra.ExactArgs(1),
		Short: "Approve a replay plan that someone else will run",
		Long: `Check that a plan from "preview --out" still matches the facts, and record that
your database role approves it. The approval is valid only for that exact plan,
and only for a replay by another role.`,
		Example:           `  reprise approve plan.json --reason "checked against the provider's dashboard"`,
		ValidArgsFunction: cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE:              func(cmd *cobra.Command, args []string) error { return c.approve(cmd.Context(), args[0], &flags) },
	}
	flags.add(cmd)
	return cmd
}

func (c *cli) approve(ctx context.Context, path string, flags *changeFlags) error {
	operations, caller, err := c.begin(flags)
	if err != nil {
		return err
	}
	file, err := openPlan(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	approval, err := operations.PrepareApproval(ctx, caller, file)
	if err != nil {
		return err
	}
	plan := approval.Summary()
	stakes := report.Total(plan.Total)
	origin := "Planned by " + plan.Author + " at " + c.out.Zone.Moment(plan.CreatedAt)
	if err := c.confirm(ctx, flags, "Approve the replay of "+stakes+"?", origin); err != nil {
		return err
	}
	run, err := approval.Run(ctx, stakes)
	if err != nil {
		return err
	}
	if c.out.JSON {
		report.Line(c.out.Stdout, struct {
			Type     string      `json:"type"`
			Run      audit.RunID `json:"run"`
			Plan     string      `json:"plan"`
			Dossiers int         `json:"dossiers"`
		}{"summary", run, plan.Digest, plan.Total.Count})
		return nil
	}
	c.out.Printf("Approved the replay of %s (run %s). Another database role can now run:\n", stakes, run)
	c.out.Commands("reprise replay --plan " + report.Quote(path) + ` --reason "…"`)
	return nil
}

func openPlan(path string) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, usagef(`%v; write a plan with "reprise preview --out plan.json"`, err)
	}
	return file, nil
}
