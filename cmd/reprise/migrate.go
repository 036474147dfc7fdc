package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/daemon"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/term"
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
		term.Line(c.out, map[string]string{"type": "summary", "sql": kit.Script()})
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
	app, err := c.open()
	if err != nil {
		return err
	}
	engine, err := app.Engine()
	if err == nil {
		err = app.CreateJournal(ctx)
	}
	if err != nil {
		return err
	}
	done := migrated{Type: "summary", Version: audit.SchemaVersion}
	done.Applied, err = engine.Journal.Migrate(ctx)
	if err != nil {
		return err
	}
	if daemon.HasJobs(app.Config) {
		if err := daemon.MigrateRiver(ctx, app.JournalPool()); err != nil {
			return err
		}
	}
	if withKit {
		from, err := kit.Migrate(ctx, app.Config.Database)
		if err != nil {
			return err
		}
		done.KitApplied = new(kit.Version - int(from))
		done.KitVersion = kit.Version
	}
	if c.out.JSON {
		term.Line(c.out, done)
		return nil
	}
	const line = "The %s in %s is at version %d; %s applied.\n"
	c.out.Printf(line, "journal", term.Safe(engine.Journal.Name()), done.Version, term.Count(done.Applied, "migration"))
	if withKit {
		c.out.Printf(line, "kit", term.Safe(app.Sources.Database), done.KitVersion, term.Count(*done.KitApplied, "migration"))
	}
	return nil
}
