package clitest

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Patience bounds every wait. It is long because it only ends tests that have already failed.
const Patience = 3 * time.Minute

// Eventually waits until a condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 2 * time.Millisecond; !holds(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s after %s", what, Patience)
		}
		time.Sleep(pause)
	}
}

type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}

// Process is a running command. It is killed at the end of the test if it still runs.
type Process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr output
	done           chan struct{}
}

// Start starts a command.
func (c CLI) Start(args ...string) *Process {
	c.T.Helper()
	p := &Process{t: c.T, cmd: c.Command(args...), done: make(chan struct{})}
	p.cmd.Stdin = strings.NewReader(c.Stdin)
	p.cmd.Stdout = &p.stdout
	p.cmd.Stderr = &p.stderr
	p.cmd.WaitDelay = 10 * time.Second // for a child that outlives it and keeps the pipes
	if err := p.cmd.Start(); err != nil {
		c.T.Fatal(err)
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.done)
	}()
	c.T.Cleanup(func() {
		p.Signal(os.Kill)
		<-p.done
		// The exit code would not tell of a race in a process that was killed.
		if stderr := p.stderr.String(); strings.Contains(stderr, "WARNING: DATA RACE") {
			c.T.Errorf("%q has a data race:\n%s", args, stderr)
		}
	})
	return p
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal does nothing to a process that has ended.
func (p *Process) Signal(signal os.Signal) { _ = p.cmd.Process.Signal(signal) }

// Ended reports whether Wait would return at once.
func (p *Process) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Output is what has been printed so far: stdout, then stderr.
func (p *Process) Output() string { return p.stdout.String() + p.stderr.String() }

// WaitFor waits until text has been printed on either stream.
func (p *Process) WaitFor(text string) {
	p.t.Helper()
	Eventually(p.t, "the output "+text, func() bool { return p.Ended() || strings.Contains(p.Output(), text) })
	if !strings.Contains(p.Output(), text) {
		p.t.Fatalf("ended without printing %q: %s", text, p.Wait())
	}
}

// Wait waits for the end.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(Patience):
		p.Signal(syscall.SIGQUIT) // Go prints its stacks
		p.Signal(syscall.SIGCONT)
		<-p.done
		p.t.Fatalf("%q did not end within %s:\n%s", p.cmd.Args[1:], Patience, p.Output())
	}
	result := Result{
		t: p.t, Args: p.cmd.Args[1:], Stdout: p.stdout.String(), Stderr: p.stderr.String(), Code: p.cmd.ProcessState.ExitCode(),
	}
	if status, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		result.Signal = status.Signal()
	}
	return result
}
