package main

import (
	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/setup/doctor"
	"github.com/reprise/reprise/internal/term"
	"github.com/reprise/reprise/internal/wire"
)

func (c *cli) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", GroupID: groupSetUp, Args: cobra.NoArgs,
		Short: "Check the configuration against the database and the provider",
		Long: `Check connections, privileges, columns, states, the key's unique constraint, indexes, the fields of
sample messages, the provider's account, a known success, clocks and time zones. Each finding comes
with its fix. It writes nothing, and works with a read-only role, also before "migrate".

Exits 5 when a check fails. A warning does not change the exit code.`,
		Example: `  reprise doctor
  reprise doctor --json`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := config.Load(c.configPath())
			if err != nil {
				return err
			}
			app, err := wire.Open(cfg, wire.Options{})
			if err != nil {
				return err
			}
			defer app.Close()
			checkup := term.NewCheckup(c.out)
			if err := doctor.Run(cmd.Context(), app, checkup.Finding); err != nil {
				return err
			}
			checkup.Summary()
			if checkup.Counts[doctor.Failure] > 0 {
				return exitWith(exitCheckFailed)
			}
			return nil
		},
	}
}
