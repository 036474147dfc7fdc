package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"os/user"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
	"github.com/reprise/reprise/internal/term"
)

// changeFlags are those of every command that changes something.
type changeFlags struct {
	command        string
	reason, author string
	yes, dryRun    bool
	reasonOptional bool
}

func (f *changeFlags) add(cmd *cobra.Command) {
	f.command = cmd.Name()
	usage := "why, for the journal (required)"
	if f.reasonOptional {
		usage = "why, for the journal"
	}
	cmd.Flags().StringVar(&f.reason, "reason", "", usage)
	cmd.Flags().StringVar(&f.author, "author", "", "who, for the journal (default $REPRISE_AUTHOR, else the OS user)")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "skip the prompt, and nothing else; required off a terminal")
}

func (f *changeFlags) addDryRun(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "say what would be done, and change nothing")
}

func (f *changeFlags) actor() audit.Actor {
	return audit.Actor{Command: f.command, Author: author(f.author), Reason: strings.TrimSpace(f.reason)}
}

func author(flag string) string {
	name := "uid " + strconv.Itoa(os.Getuid())
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	return cmp.Or(strings.TrimSpace(flag), strings.TrimSpace(os.Getenv("REPRISE_AUTHOR")), name)
}

// check refuses, before anything is read, what could not be carried through.
func (f *changeFlags) check() error {
	reason := strings.TrimSpace(f.reason)
	switch {
	case f.dryRun:
		return nil
	case reason == "…" || (reason == "" && !f.reasonOptional):
		return usagef(`%s needs your reason for the journal; add --reason "provider outage is over"`, f.command)
	case len(reason) > dossier.MaxErrorBytes || len(f.author) > dossier.MaxErrorBytes:
		return usagef("--reason and --author take at most %d bytes each", dossier.MaxErrorBytes)
	case !f.yes && !term.Interactive():
		return usagef("%s asks before it changes anything, and there is no terminal to ask on; add --yes", f.command)
	}
	return nil
}

// writers hands out the engine, once the journal is known to take writes.
func (c *cli) writers(ctx context.Context) (*change.Engine, error) {
	app, err := c.open()
	if err != nil {
		return nil, err
	}
	engine, err := app.Engine()
	if err != nil {
		return nil, err
	}
	// A reader that goes away, as "| head" does, must not end a wave half-way.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return engine, engine.Journal.Writable(ctx)
}

// begin opens every changing command: checks, then recovery. A dry run gets a view and no engine.
func (c *cli) begin(ctx context.Context, f *changeFlags) (*change.Engine, *preview.View, error) {
	if err := f.check(); err != nil {
		return nil, nil, err
	}
	if f.dryRun {
		view, err := c.look()
		return nil, view, err
	}
	engine, err := c.writers(ctx)
	if err != nil {
		return nil, nil, err
	}
	if err := engine.Check(ctx); err != nil {
		return nil, nil, err
	}
	recovered, err := engine.Recover(ctx, author(f.author))
	c.out.Recovered(recovered)
	return engine, engine.Sources.View(), err
}

// confirm shows the database and the stakes. Answering no ends the command, with nothing changed.
func (c *cli) confirm(ctx context.Context, f *changeFlags, question string, details ...string) error {
	if f.yes {
		return nil
	}
	yes, err := c.out.Confirm(ctx, question, append([]string{"Database: " + c.app.Sources.Database}, details...)...)
	if err == nil && !yes {
		c.out.Warn("Nothing was changed.")
		return exitWith(0)
	}
	return err
}

// localRun is a command's list of changes that send nothing.
type localRun struct {
	engine   *change.Engine
	view     *preview.View
	selected []*preview.Case
	work     reconcile.Work
	// verb opens the question, and selection repeats the flags in the report.
	verb, selection string
}

// applyLocal confirms, applies and reports.
func (c *cli) applyLocal(ctx context.Context, f *changeFlags, l localRun) error {
	if f.dryRun {
		c.out.DryRun(f.command, l.work.Changes, l.work.Left, l.selected)
		return c.conclude(change.Untouched(l.selected))
	}
	report := change.Untouched(l.selected)
	if len(l.work.Changes) == 0 {
		progress := c.out.Progress(f.command, 0)
		for _, left := range l.work.Left {
			report.Outcomes[left.Outcome]++
			progress.Add(left)
		}
		progress.Report(f.command, report, l.selection)
		return c.conclude(report)
	}
	question := l.verb + " " + term.Total(preview.Total(l.work.Cases())) + "?"
	if err := c.confirm(ctx, f, question, append(term.Intents(l.work.Changes), "Nothing is sent.")...); err != nil {
		return err
	}
	run, err := l.engine.Start(ctx, f.actor(), l.view, l.selected)
	if err != nil {
		return err
	}
	progress := c.out.Progress(f.command, len(l.work.Changes)+len(l.work.Left))
	run.Progress = progress.Add
	report = run.Finish(ctx, reconcile.Apply(ctx, run, l.work))
	progress.Report(f.command, report, l.selection)
	return c.conclude(report)
}

// conclude gives a printed report its exit code.
func (c *cli) conclude(report change.Report) error {
	c.summarised = true
	if report.Stop == nil && report.Troubled() {
		return exitWith(exitTroubled)
	}
	return report.Stop
}
