package demo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Console is where the demo talks, and what the commands that it runs inherit.
type Console struct {
	In       io.Reader
	Out, Err io.Writer
	// Ask lets the commands ask for confirmation. Otherwise they are given --yes.
	Ask bool
	// JSON prints one line for each command, with its summary, instead of the story.
	JSON bool
	// Bold marks a heading, or returns it as it is.
	Bold func(string) string
}

const story = `Yesterday Stripe had an outage, and 200 of this shop's payments ended in
Symfony's failure queue. Some of those customers were charged all the same.
Stripe has since forgotten the idempotency keys, so retrying everything would
charge them again. None of them has had their parcel.

The shop, its worker and its PostgreSQL are running here. Stripe is a simulator
on 127.0.0.1.
`

type step struct {
	title   string
	args    []string
	changes bool
}

var steps = []step{
	{"Look first. This writes nothing.", []string{"preview"}, false},
	{"Create the journal.", []string{"migrate"}, false},
	{"Have the shop ship the orders that were paid. This charges nobody.", []string{"reconcile"}, true},
	{"Hand back to the worker those that never reached Stripe, in growing waves.",
		[]string{"replay", "--limit", "200", "--reason", "Stripe outage"}, true},
	{"Every change is in the journal.", []string{"audit", "list", "--limit", "5"}, false},
	{"Nobody has altered it.", []string{"audit", "verify"}, false},
}

// Tour recovers from the incident with the real commands.
func (i *Incident) Tour(ctx context.Context, c Console) error {
	if !c.JSON {
		fmt.Fprint(c.Out, story)
	}
	for n, s := range steps {
		args := slices.Clone(s.args)
		if s.changes && !c.Ask {
			args = append(args, "--yes")
		}
		var err error
		if c.JSON {
			err = i.report(ctx, c, args)
		} else {
			fmt.Fprintf(c.Out, "\n%s\n$ %s\n\n", c.Bold(fmt.Sprintf("%d. %s", n+1, s.title)), typed(args))
			err = i.command(ctx, c, i.program(), args...).Run()
		}
		if err != nil {
			return cmp.Or(ctx.Err(), stopped(args, err))
		}
	}
	return i.conclude(ctx, c, `To practise on this incident yourself: reprise demo --shell`)
}

// stopped explains a command's failure. In a prompt, Ctrl-C reaches that command alone.
func stopped(args []string, err error) error {
	const interrupted = 130
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == interrupted {
		return context.Canceled
	}
	return fmt.Errorf("the demo stops here: %s: %w", typed(args), err)
}

// report runs a command with --json, and prints its summary.
func (i *Incident) report(ctx context.Context, c Console, args []string) error {
	var lines bytes.Buffer
	cmd := i.command(ctx, c, i.program(), append(args, "--json")...)
	cmd.Stdout = &lines
	if err := cmd.Run(); err != nil {
		return err
	}
	all := bytes.TrimSpace(lines.Bytes())
	return json.NewEncoder(c.Out).Encode(struct {
		Type    string          `json:"type"`
		Command string          `json:"command"`
		Result  json.RawMessage `json:"result"`
	}{"step", typed(args), all[bytes.LastIndexByte(all, '\n')+1:]})
}

// typed is a command as a person would type it.
func typed(args []string) string {
	words := []string{"reprise"}
	for _, arg := range args {
		if strings.Contains(arg, " ") {
			arg = strconv.Quote(arg)
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

// command prepares a program that sees this incident, and no configuration of the user's.
func (i *Incident) command(ctx context.Context, c Console, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin = c.In
	cmd.Stdout = c.Out
	cmd.Stderr = c.Err
	// libpq's variables could send a client to another server, and ENV names a file that a shell would run.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "PG") || strings.HasPrefix(pair, "ENV=") || strings.HasPrefix(pair, "BASH_ENV=")
	})
	cmd.Env = append(cmd.Env, "REPRISE_CONFIG="+i.config(), "DATABASE_URL="+i.database,
		"PATH="+i.dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGHUP) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// ErrSecondCharge means that the simulator's ledger holds a second charge.
var ErrSecondCharge = errors.New("a customer was charged twice")

// conclude prints the simulator's own count, which owes nothing to what reprise reported.
func (i *Incident) conclude(ctx context.Context, c Console, next string) error {
	tally := i.simulator.Tally()
	parcels, err := i.shop.Parcels(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		err = json.NewEncoder(c.Out).Encode(struct {
			Type          string `json:"type"`
			ChargesBefore int    `json:"charges_before"`
			Charges       int    `json:"charges"`
			SecondCharges int    `json:"second_charges"`
			Parcels       int    `json:"parcels"`
		}{"summary", i.before.Effects, tally.Effects, tally.Seconds, parcels})
	} else {
		_, err = fmt.Fprintf(c.Out, "\n%s\n\nThe shop has shipped %d parcels. The simulator's own ledger says:\n%s\n",
			next, parcels, c.Bold(fmt.Sprintf("%d charges from the outage, %d new ones, %d second charges.",
				i.before.Effects, tally.Effects-i.before.Effects, tally.Seconds)))
	}
	if tally.Seconds > 0 {
		return ErrSecondCharge
	}
	return err
}
