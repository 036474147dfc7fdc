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

	"github.com/reprise/reprise/internal/config"
)

var placeholder = regexp.MustCompile(`\{(\w+)\}`)

// runCommand runs the application's own retry for one message, with no shell. It returns an
// error only when the program certainly did not start. Its output may hold payloads, and is dropped.
func runCommand(ctx context.Context, replay *config.Replay, dir string, a *attempt) error {
	args, err := fillArguments(replay.Command, a)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(replay.Timeout))
	defer cancel()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "REPRISE_CORRELATION_ID="+a.now.CorrelationID)
	if in := a.now.Intention; in != nil && in.Traceparent != "" {
		cmd.Env = append(cmd.Env, "TRACEPARENT="+in.Traceparent)
	}
	// A group of its own keeps Ctrl-C from cutting a payment in two, and lets the time limit reach its children.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("the command could not be started, so nothing was sent: %w", err)
	}
	a.Result.Tried = true
	switch err := cmd.Wait(); {
	case ctx.Err() != nil:
		a.reply = reply{text: "the command was ended at its time limit"}
	case err != nil:
		a.reply = reply{text: "the command ended with " + err.Error(), exited: true}
	default:
		a.reply = reply{text: "the command ended with exit status 0", accepted: true, exited: true}
	}
	return nil
}

// fillArguments replaces {name} by the message's column of that name, or the dossier's key, scope or reference.
func fillArguments(command []string, a *attempt) (args []string, err error) {
	values := map[string]string{"key": a.Key, "scope": a.Scope, "reference": a.now.Reference}
	for _, cell := range a.sent {
		if _, taken := values[cell.Name]; !taken {
			values[cell.Name] = string(cell.Value)
		}
	}
	for _, argument := range command {
		filled := placeholder.ReplaceAllStringFunc(argument, func(match string) string {
			value := values[match[1:len(match)-1]]
			if value == "" {
				err = fmt.Errorf(`the message has no value for %s in "command"; use a column of its table`, match)
			}
			return value
		})
		// "all" is how Laravel's queue:retry is told to retry everything.
		if filled != argument && ((strings.HasPrefix(filled, "-") && !strings.HasPrefix(argument, "-")) || filled == "all") {
			err = fmt.Errorf("the value of %s would be read as an option of the command, so nothing was sent", argument)
		}
		args = append(args, filled)
	}
	return args, err
}
