package change

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"
)

// commandSender runs the application's own retry command for one message, with no shell.
type commandSender struct {
	attempt *attempt
	dir     string
}

func newCommandSender(_ context.Context, r *Run, a *attempt) (Sender, error) {
	return commandSender{attempt: a, dir: r.engine.Dir}, nil
}

// Prepare makes sure that the command will find its message in the failure queue.
func (s commandSender) Prepare(ctx context.Context, tx *Tx) error {
	return tx.ensureQueued(ctx, s.attempt)
}

// Send drops the command's output, which may hold payloads.
func (s commandSender) Send(ctx context.Context) (Reply, error) {
	c := s.attempt.now
	args, err := fillArguments(c.Flow.Replay.Command, s.attempt)
	if err != nil {
		return Reply{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(c.Flow.Replay.Timeout))
	defer cancel()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(), "REPRISE_CORRELATION_ID="+c.CorrelationID)
	if c.Intention != nil && c.Intention.Traceparent != "" {
		cmd.Env = append(cmd.Env, "TRACEPARENT="+c.Intention.Traceparent)
	}
	// A group of its own keeps Ctrl-C from cutting a payment in two, and lets the time limit reach its children.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return Reply{}, fmt.Errorf("the command could not be started, so nothing was sent: %w", err)
	}
	err = cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return Reply{Summary: "the command was ended at its time limit"}, nil
	case err != nil:
		return Reply{Summary: "the command ended with " + err.Error(), CommandFailed: true}, nil
	}
	return Reply{Summary: "the command ended with exit status 0", Accepted: true}, nil
}

var placeholder = regexp.MustCompile(`\{(\w+)\}`)

// fillArguments replaces {name} by the dossier's key, scope or reference, or the message's column of that name.
func fillArguments(command []string, a *attempt) ([]string, error) {
	values := map[string]string{"key": a.Key, "scope": a.Scope, "reference": a.now.Reference}
	for _, cell := range a.message {
		if _, taken := values[cell.Name]; !taken {
			values[cell.Name] = string(cell.Value)
		}
	}
	var args []string
	var err error
	for _, argument := range command {
		filled := placeholder.ReplaceAllStringFunc(argument, func(match string) string {
			value := values[match[1:len(match)-1]]
			if value == "" {
				err = fmt.Errorf(`the message has no value for %s in "command"; use a column of its table`, match)
			}
			return value
		})
		becameOption := strings.HasPrefix(filled, "-") && !strings.HasPrefix(argument, "-")
		// "all" is how Laravel's queue:retry is told to retry everything.
		if filled != argument && (becameOption || filled == "all") {
			err = fmt.Errorf("the value of %s would be read as an option of the command, so nothing was sent", argument)
		}
		args = append(args, filled)
	}
	return args, err
}
