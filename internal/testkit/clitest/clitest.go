// Package clitest drives the real reprise binary from tests.
package clitest

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// Under nohup, children would inherit an ignored hang-up, and tests send one. A caught signal is not inherited.
func init() {
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
}

// CLI runs reprise on one configuration. Copies are independent.
type CLI struct {
	T      testing.TB
	Binary string
	// Dir is the working folder, which holds reprise.yaml.
	Dir string
	// Env holds "NAME=value" pairs, added to this process's own less any REPRISE_ variable.
	Env   []string
	Stdin string
}

// New writes config, unless it is empty, to reprise.yaml in a folder of the test's own.
// Build flags are as for Binary: New(t, config, "-tags=crashpoints").
func New(t testing.TB, config string, buildFlags ...string) CLI {
	t.Helper()
	cli := CLI{T: t, Binary: Binary(t, buildFlags...), Dir: t.TempDir()}
	if config != "" {
		cli.Configure(config)
	}
	return cli
}

// Configure replaces reprise.yaml.
func (c CLI) Configure(config string) {
	c.T.Helper()
	if err := os.WriteFile(filepath.Join(c.Dir, "reprise.yaml"), []byte(config), 0o600); err != nil {
		c.T.Fatal(err)
	}
}

// With returns a CLI that has more environment variables.
func (c CLI) With(env ...string) CLI {
	c.Env = append(append([]string{}, c.Env...), env...)
	return c
}

// Command prepares a command, for a test that needs its own pipes or terminal.
func (c CLI) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(c.Binary, args...)
	cmd.Dir = c.Dir
	for _, pair := range os.Environ() {
		if !strings.HasPrefix(pair, "REPRISE_") {
			cmd.Env = append(cmd.Env, pair)
		}
	}
	// A binary built with -race would otherwise wait a second before it exits.
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0")
	cmd.Env = append(cmd.Env, c.Env...)
	return cmd
}

// Run runs a command to its end, whatever its exit code.
func (c CLI) Run(args ...string) Result {
	c.T.Helper()
	return c.Start(args...).Wait()
}

// Must runs a command that has to exit 0.
func (c CLI) Must(args ...string) Result {
	c.T.Helper()
	return c.Run(args...).Expect(0)
}
