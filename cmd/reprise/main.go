// Command reprise recovers from a payment outage with no second charge.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/report"
	"github.com/reprise/reprise/internal/term"
)

// The exit codes.
const (
	exitError       = 1
	exitUsage       = 2
	exitTroubled    = 3
	exitStopped     = 4
	exitCheckFailed = 5
	exitInterrupted = 130
)

// exitWith ends a command that has already said all there is to say.
type exitWith int

func (e exitWith) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// usageError is a mistake in the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

func usagef(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

func main() {
	c := &cli{out: term.New()}
	c.waiting = c.out.Warn
	ctx := c.brakeOnSignals()
	root := c.root()
	root.SetOut(c.out.Stdout)
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !c.started {
		err = usagef("%s; see \"%s --help\"", oneLine(err.Error()), command.CommandPath())
	}
	c.close()
	// A truncated result must not pass for a whole one. Only an error or an interruption says more.
	code, onlyCode := errors.AsType[exitWith](err)
	if lost := c.out.WriteError(); lost != nil && (err == nil || (onlyCode && code != exitInterrupted)) {
		err = lost
	}
	if err != nil {
		os.Exit(c.fail(err))
	}
}

// brakeOnSignals cancels the context at the first signal, and exits at the second.
func (c *cli) brakeOnSignals() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		first := <-signals
		cancel()
		if first == os.Interrupt && c.changing.Load() {
			// Not here: a terminal that takes no output must not keep the second signal from being heard.
			go c.out.Warn("Stopping: nothing new starts, and what is under way is settled. Press Ctrl-C again to exit at once.")
		}
		// A dying SSH session hangs up twice: once from the shell, once from the kernel.
		for second := range signals {
			if first != syscall.SIGHUP || second != syscall.SIGHUP {
				break
			}
		}
		_, _ = fmt.Fprintln(c.out.Stderr, "reprise: stopped at once; the next command that changes something settles what is left")
		os.Exit(exitInterrupted)
	}()
	return ctx
}

// fail is the one place that turns an error into a message and an exit code.
func (c *cli) fail(err error) int {
	if code, ok := errors.AsType[exitWith](err); ok {
		return int(code)
	}
	code := exitCode(err)
	message := oneLine(err.Error())
	if code == exitInterrupted {
		message = "interrupted"
	}
	c.out.Warn("reprise: " + message)
	if c.out.JSON && !c.summarised {
		report.Line(c.out.Stdout, struct {
			Type  string `json:"type"`
			Error string `json:"error"`
			Exit  int    `json:"exit_code"`
		}{"summary", message, code})
	}
	return code
}

func exitCode(err error) int {
	_, usage := errors.AsType[usageError](err)
	_, misconfigured := errors.AsType[*config.Error](err)
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, change.ErrInterrupted):
		return exitInterrupted
	case usage, misconfigured, ops.IsRefusal(err):
		return exitUsage
	case errors.Is(err, change.ErrThreshold), errors.Is(err, audit.ErrHalted):
		return exitStopped
	}
	return exitError
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
