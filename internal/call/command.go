package call

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/reprise/reprise/internal/config"
)

type command struct {
	args, env []string
	dir       string
	stopFlood bool
}

func newCommand(settings *config.Call, input Input) (*command, error) {
	c := &command{env: environment(settings.Env, input), dir: input.Dir, stopFlood: input.StopFlood}
	for _, template := range settings.Command {
		argument, err := input.Values.expand(template, nil, unescaped)
		if err != nil {
			return nil, err
		}
		becameOption := strings.HasPrefix(argument, "-") && !strings.HasPrefix(template, "-")
		// "all" is how Laravel's queue:retry is told to retry everything.
		if becameOption || (argument == "all" && template != "all") {
			return nil, ValueError("the value of " + template + " would be read as an option of the command")
		}
		if strings.ContainsRune(argument, 0) {
			return nil, ValueError("the value of " + template + " holds a zero byte, which no argument can")
		}
		c.args = append(c.args, argument)
	}
	return c, nil
}

// environment is what a command inherits: everything, or PATH and the variables that names lists.
// A name may hold "*".
func environment(names []string, input Input) []string {
	env := os.Environ()
	if names != nil {
		env = slices.DeleteFunc(env, func(pair string) bool {
			variable, _, _ := strings.Cut(pair, "=")
			listed := slices.ContainsFunc(names, func(name string) bool {
				matched, _ := path.Match(name, variable)
				return matched
			})
			return !listed && variable != "PATH"
		})
	}
	env = append(env, "REPRISE_CORRELATION_ID="+input.Values["correlation_id"])
	if input.Traceparent != "" {
		env = append(env, "TRACEPARENT="+input.Traceparent)
	}
	return env
}

var errFlood = errors.New("the command printed more than 16 MiB")

func (c *command) run(ctx context.Context) (Answer, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	process := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	process.Dir = c.dir
	process.Env = c.env
	// A group of its own keeps Ctrl-C from cutting a payment in two, and lets the time limit reach its children.
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	output := captureOutput(process, func() {
		if c.stopFlood {
			stop(errFlood)
		}
	})
	if err := process.Start(); err != nil {
		output.close()
		return Answer{}, fmt.Errorf("the command could not be started, so nothing was sent: %w", err)
	}
	err := process.Wait()
	answer := Answer{Text: output.close()}
	switch {
	case errors.Is(context.Cause(ctx), errFlood):
		answer.Summary = errFlood.Error()
	case ctx.Err() != nil:
		answer.Summary = "the command was ended at its time limit"
	case err != nil:
		answer.Summary = "the command ended with " + err.Error()
		answer.Exited = true
	default:
		answer.Summary = "the command ended with exit status 0"
		answer.Exited = true
		answer.OK = true
	}
	return answer, nil
}
