package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/term"
)

func (c *cli) haltCommand() *cobra.Command {
	var flags changeFlags
	cmd := &cobra.Command{
		Use: "halt", GroupID: groupChange, Args: cobra.NoArgs,
		Short: "Stop all sending, for every operator",
		Long: `Every replay, and the relay, reads the halt before each send. Running replays take back what no
worker holds, and exit 4. The application's own workers go on. A brake asks no question.`,
		Example: `  reprise halt --reason "customers report double charges"`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			flags.yes = true
			return c.setHalt(cmd.Context(), &flags, true)
		},
	}
	flags.add(cmd)
	return cmd
}

func (c *cli) unhaltCommand() *cobra.Command {
	var flags changeFlags
	cmd := &cobra.Command{
		Use: "unhalt", GroupID: groupChange, Args: cobra.NoArgs,
		Short:   "Allow sending again",
		Long:    "Lift the halt. Replays that it stopped do not start again by themselves; the relay does.",
		Example: `  reprise unhalt --reason "cause found and fixed"`,
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.setHalt(cmd.Context(), &flags, false) },
	}
	flags.add(cmd)
	return cmd
}

func (c *cli) setHalt(ctx context.Context, flags *changeFlags, halted bool) error {
	if err := flags.check(); err != nil {
		return err
	}
	engine, err := c.writers(ctx)
	if err != nil {
		return err
	}
	if err := c.confirm(ctx, flags, "Allow sending again, for every operator?"); err != nil {
		return err
	}
	run, out, err := engine.Halt(ctx, flags.actor(), halted)
	if err != nil {
		return err
	}
	switch {
	case c.out.JSON:
		term.Line(c.out, struct {
			Type        string      `json:"type"`
			Run         audit.RunID `json:"run"`
			Halted      bool        `json:"halted"`
			WithWorkers int         `json:"with_workers"`
		}{"summary", run, halted, out})
	case halted:
		c.out.Printf("Sending is halted for every operator (run %s). Already with the workers: %s.\n", run, term.Count(out, "message"))
		c.out.Commands("reprise runs", `reprise unhalt --reason "…"`)
	default:
		c.out.Printf("Sending is allowed again (run %s).\n", run)
	}
	// Recovery comes second here: the brake must work while the application's database does not.
	recovered, err := engine.Recover(ctx, author(flags.author))
	c.out.Recovered(recovered)
	if err != nil {
		c.out.Warn("Attempts of runs that died could not be settled yet: " + oneLine(err.Error()))
	}
	return nil
}
