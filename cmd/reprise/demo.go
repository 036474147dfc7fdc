package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/demo"
	"github.com/reprise/reprise/internal/term"
)

func (c *cli) demoCommand() *cobra.Command {
	var shell, yes bool
	cmd := &cobra.Command{
		Use: "demo", GroupID: groupSetUp, Args: cobra.NoArgs,
		Short: "Stage a payment outage on this machine, and recover from it",
		Long: `Start a private PostgreSQL, a Stripe simulator and a small shop with its worker, fail 200 payments,
and run the real commands on them. It reads no configuration of yours, and leaves nothing behind.

Exits 1 if the simulator counts a second charge.`,
		Example: `  reprise demo
  reprise demo --shell`,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.demo(cmd.Context(), shell, yes) },
	}
	cmd.Flags().BoolVar(&shell, "shell", false, "open a shell on the incident, to recover from it yourself")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask for confirmation before each command")
	return cmd
}

func (c *cli) demo(ctx context.Context, shell, yes bool) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	surviveClosedPipe()
	incident, err := demo.Stage(ctx, program)
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	defer incident.Close()
	console := demo.Console{In: os.Stdin, Out: os.Stdout, Err: c.out.Stderr, JSON: c.out.JSON, Bold: term.Bold,
		Ask: term.Interactive() && !yes}
	if shell {
		return incident.Shell(ctx, console)
	}
	return incident.Tour(ctx, console)
}
