package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
)

const shellHelp = `
In this shell, reprise and $DATABASE_URL point at that shop, and nothing lasts.
Your task: leave nothing open but what is waiting. By asking, you would learn:
  - Support refunded %s.
  - Stripe confirms that the requests it answered with a 500 charged nobody.

  reprise explain provider-outage   the runbook to follow
  reprise preview                   what is open, and what to do next
  reprise show pay-1002             all that is known about one payment
  exit                              stop, and count the second charges

Colleagues with no shell would use the web desk: %s

`

// Shell leaves the user in a shell on the incident, with the journal created.
func (i *Incident) Shell(ctx context.Context, c Console) error {
	if err := i.command(ctx, Console{Out: io.Discard, Err: c.Err}, i.program(), "migrate").Run(); err != nil {
		return cmp.Or(ctx.Err(), stopped([]string{"migrate"}, err))
	}
	desk, err := i.startDesk(ctx, c)
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	fmt.Fprintf(c.Err, story+shellHelp, strings.Join(i.refunds, " and "), desk)
	// Not the user's own shell: its start-up files could set REPRISE_CONFIG back to production.
	shell := i.command(ctx, c, "/bin/sh")
	if bash, err := exec.LookPath("bash"); err == nil {
		shell = i.command(ctx, c, bash, "--norc", "--noprofile")
	}
	shell.Env = append(shell.Env, "PS1=(reprise demo) $ ", "HISTFILE=/dev/null", "PROMPT_COMMAND=", "BASH_SILENCE_DEPRECATION_WARNING=1")
	err = shell.Run()
	// The shell's exit code is only that of the last command tried.
	if _, ran := errors.AsType[*exec.ExitError](err); ctx.Err() != nil || (err != nil && !ran) {
		return cmp.Or(ctx.Err(), err)
	}
	return i.conclude(ctx, c, "The shop and its database are gone.")
}
