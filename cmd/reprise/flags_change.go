package main

import (
	"cmp"
	"os"
	"os/signal"
	"os/user"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/term"
)

// changeFlags are those of every command that changes something.
type changeFlags struct {
	command        ops.Command
	reason, author string
	yes, dryRun    bool
}

func (f *changeFlags) add(cmd *cobra.Command) {
	f.command = ops.Command(cmd.Name())
	usage := "why you are doing this, for the journal"
	if f.command.NeedsReason() {
		usage += " (required)"
	}
	cmd.Flags().StringVar(&f.reason, "reason", "", usage)
	cmd.Flags().StringVar(&f.author, "author", "",
		"your name, for the journal (default $REPRISE_AUTHOR, else the OS user)")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask for confirmation; required without a terminal")
}

func (f *changeFlags) addDryRun(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "say what would be done, and change nothing")
}

func author(flag string) string {
	name := "uid " + strconv.Itoa(os.Getuid())
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	return cmp.Or(strings.TrimSpace(flag), strings.TrimSpace(os.Getenv("REPRISE_AUTHOR")), name)
}

func (c *cli) caller(f *changeFlags) ops.Caller {
	return ops.Caller{
		Author: author(f.author), Reason: f.reason, DryRun: f.dryRun,
		Warn: c.out.Warn, Recovered: c.out.Recovered,
	}
}

// begin opens every changing command. It refuses, before anything is read, what could not be carried through.
func (c *cli) begin(f *changeFlags) (*ops.Ops, ops.Caller, error) {
	caller := c.caller(f)
	if err := caller.Check(f.command); err != nil {
		return nil, caller, err
	}
	if !f.dryRun {
		if !f.yes && !term.Interactive() {
			return nil, caller, usagef("%s asks before it changes anything, and there is no terminal to ask on; add --yes", f.command)
		}
		surviveClosedPipe()
	}
	operations, err := c.open()
	return operations, caller, err
}

// surviveClosedPipe keeps a reader that goes away, as "| head" does, from ending the work half-way.
func surviveClosedPipe() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
}
