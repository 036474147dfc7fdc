package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/daemon"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/report"
)

func (c *cli) migrateCommand() *cobra.Command {
	var withKit, printOnly bool
	cmd := &cobra.Command{
		Use: "migrate", GroupID: groupSetUp, Args: cobra.NoArgs,
		Short: "Create or upgrade the journal, and the kit",
		Long: `Create or upgrade schema "reprise" in the journal's database, and "reprise_river" if the configuration
gives "serve" work to do. It touches none of the application's tables, and is safe to repeat.`,
		Example: `  reprise migrate
  reprise migrate --kit
  reprise migrate --kit --print`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if printOnly {
				return c.printKit(withKit)
			}
			return c.migrate(cmd.Context(), withKit)
		},
	}
	cmd.Flags().BoolVar(&withKit, "kit", false, `also install schema "reprise_kit" in the application's database`)
	cmd.Flags().BoolVar(&printOnly, "print", false, "with --kit: print the kit's SQL for your own migration tool, and connect to nothing")
	return cmd
}

func (c *cli) printKit(withKit bool) error {
	switch {
	case !withKit:
		return usageError("--print writes only the kit's SQL; add --kit")
	case c.out.JSON:
		report.Line(c.out.Stdout, map[string]string{"type": "summary", "sql": kit.Script()})
	default:
		c.out.Printf("%s", kit.Script())
	}
	return nil
}

type migrated struct {
	Type       string `json:"type"`
	Applied    int    `json:"applied"`
	Version    int    `json:"version"`
	KitApplied *int   `json:"kit_applied,omitempty"`
	KitVersion int    `json:"kit_version,omitempty"`
}

func (c *cli) migrate(ctx context.Context, withKit bool) error {
	operations, err := c.open()
	if err != nil {
		return err
	}
	ofJournal, err := operations.Migrate(ctx)
	if err != nil {
		return err
	}
	if err := daemon.Migrate(ctx, operations); err != nil {
		return err
	}
	done := migrated{Type: "summary", Applied: ofJournal.Applied, Version: ofJournal.Version}
	var ofKit ops.Migration
	if withKit {
		ofKit, err = operations.MigrateKit(ctx)
		if err != nil {
			return err
		}
		done.KitApplied = &ofKit.Applied
		done.KitVersion = ofKit.Version
	}
	if c.out.JSON {
		report.Line(c.out.Stdout, done)
		return nil
	}
	c.printMigration("journal", ofJournal)
	if withKit {
		c.printMigration("kit", ofKit)
	}
	return nil
}

func (c *cli) printMigration(what string, m ops.Migration) {
	c.out.Printf("The %s in %s is at version %d; %s applied.\n",
		what, report.Safe(m.Database), m.Version, report.Count(m.Applied, "migration"))
}
