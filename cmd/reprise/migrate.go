package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/render"
)

func (c *cli) migrateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "migrate", GroupID: groupSetUp, Args: cobra.NoArgs,
		Short:   "Create or upgrade the journal",
		Long:    `Create or upgrade schema "reprise" in the journal's database. It touches none of the application's tables, and is safe to repeat.`,
		Example: `  reprise migrate`,
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.migrate(cmd.Context()) },
	}
	return cmd
}

func (c *cli) migrate(ctx context.Context) error {
	app, err := c.open()
	if err != nil {
		return err
	}
	engine, err := app.Engine()
	if err != nil {
		return err
	}
	applied, err := engine.Journal.Migrate(ctx)
	switch {
	case err != nil:
		return err
	case c.out.JSON:
		render.Line(c.out, struct {
			Type    string `json:"type"`
			Applied int    `json:"applied"`
			Version int    `json:"version"`
		}{"summary", applied, audit.SchemaVersion})
	default:
		c.out.Printf("The journal in %s is at version %d; %s applied.\n", render.Safe(engine.Journal.Name()), audit.SchemaVersion, render.Count(applied, "migration"))
	}
	return nil
}
