package main

import (
	"cmp"
	"os"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/term"
	"github.com/reprise/reprise/internal/wire"
)

// cli holds the flags that every command has.
type cli struct {
	out *term.Out
	// ops is nil until open.
	ops *ops.Ops
	// hooks, if set before open, watches each provider's requests. By default, slow look-ups show their progress.
	hooks func(provider string) providers.Hooks
	// waiting is told when a database is slow to answer. It may be replaced before open.
	waiting func(message string)
	// started is set once the command line is accepted, and summarised once a JSON summary is printed.
	started, summarised bool
	// changing is set for the commands that must settle their work before they stop.
	changing atomic.Bool
}

// The groups of commands in --help.
const (
	groupLook   = "look"
	groupChange = "change"
	groupSetUp  = "setup"
)

func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "reprise",
		Short: "Recover from a payment outage with no second charge",
		Long: `After a payment outage, reprise asks the provider what really happened. It
records the payments that went through, and sends again only what is proven
safe. It keeps a journal of every change.

  effect      what must happen only once, such as a charge
  intention   your application's row for that effect
  dossier     the intention, its failed messages and the provider's answer

Exit codes:

  0     done
  1     an error
  2     the command line or the configuration is wrong
  3     finished, but something failed, is unknown or could not be looked up
  4     stopped by --max-failures, a duplicate effect or a halt
  5     an alert fires, a check fails, or a sweep finds something
  130   interrupted`,
		Example: `  reprise demo
  reprise preview
  reprise reconcile
  reprise replay --limit 10 --reason "provider outage is over"`,
		Version: currentVersion(), SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			c.started = err == nil
			c.changing.Store(cmd.GroupID == groupChange)
			return err
		},
	}
	root.PersistentFlags().StringVar(&c.out.Config, "config", "", "configuration `file` (default $REPRISE_CONFIG, else ./reprise.yaml)")
	root.PersistentFlags().BoolVar(&c.out.JSON, "json", false, "print JSON Lines, closed by a summary line")
	root.AddGroup(&cobra.Group{ID: groupLook, Title: "Look (changes nothing):"}, &cobra.Group{ID: groupChange, Title: "Change (journalled):"},
		&cobra.Group{ID: groupSetUp, Title: "Set up and run:"})
	root.AddCommand(
		c.approveCommand(),
		c.arbitrateCommand(),
		c.auditCommand(),
		c.collectCommand(),
		c.demoCommand(),
		c.deskCommand(),
		c.docsCommand(),
		c.doctorCommand(),
		c.explainCommand(),
		c.haltCommand(),
		c.initCommand(),
		c.migrateCommand(),
		c.previewCommand(),
		c.purgeCommand(),
		c.reconcileCommand(),
		c.replayCommand(),
		c.rollbackCommand(),
		c.runsCommand(),
		c.serveCommand(),
		c.showCommand(),
		c.statusCommand(),
		c.sweepCommand(),
		c.unhaltCommand(),
	)
	finishHelp(root)
	return root
}

func (c *cli) configPath() string {
	return cmp.Or(c.out.Config, os.Getenv("REPRISE_CONFIG"), "reprise.yaml")
}

// open reads the configuration and builds its objects, once.
func (c *cli) open() (*ops.Ops, error) {
	if c.ops != nil {
		return c.ops, nil
	}
	cfg, err := config.Load(c.configPath())
	if err != nil {
		return nil, err
	}
	c.out.Zone.Location = cfg.Timezone.Location
	if c.hooks == nil {
		c.hooks = c.out.LookUpHooks
	}
	c.ops, err = ops.Open(cfg, wire.Options{Waiting: c.waiting, Hooks: c.hooks})
	return c.ops, err
}

func (c *cli) close() {
	if c.ops != nil {
		c.ops.Close()
	}
}
