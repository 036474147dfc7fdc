// Package clitest drives the real reprise binary from tests.
package clitest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/reprise/reprise/internal/testkit"
)

const mainPackage = "github.com/reprise/reprise/cmd/reprise"

// Under nohup, children would inherit an ignored hang-up, and tests send one. A caught signal is not inherited.
func init() {
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
}

// folder holds the binaries. A shell removes it when its input closes, which is when this process
// ends, so that no test package needs a TestMain.
var folder = sync.OnceValues(func() (string, error) {
	dir, err := os.MkdirTemp("", "reprise-bin-")
	if err != nil {
		return "", err
	}
	// Tests may run the binary as another user.
	if err := os.Chmod(dir, 0o755); err != nil {
		return "", err
	}
	janitor = exec.Command("/bin/sh", "-c", `trap '' INT HUP TERM; read -r _; rm -rf "$0"`, dir)
	if _, err := janitor.StdinPipe(); err != nil {
		return "", err
	}
	return dir, janitor.Start()
})

var (
	janitor *exec.Cmd // referenced so that its pipe is not collected
	builds  sync.Map  // flags to func() (string, error)
)

// Binary builds reprise, once per test process and set of "go build" flags, and returns its path.
func Binary(t testing.TB, buildFlags ...string) string {
	t.Helper()
	testkit.NeedsServer(t)
	name := strings.Join(buildFlags, " ")
	once, _ := builds.LoadOrStore(name, sync.OnceValues(func() (string, error) {
		dir, err := folder()
		if err != nil {
			return "", err
		}
		if err := dependOnSources(); err != nil {
			return "", err
		}
		path := filepath.Join(dir, fmt.Sprintf("%.6x", sha256.Sum256([]byte(name))), "reprise")
		args := append([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", path}, buildFlags...)
		if out, err := exec.Command("go", append(args, mainPackage)...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("building reprise: %w\n%s", err, out)
		}
		return path, nil
	}))
	path, err := once.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// dependOnSources opens the source folders. "go test" cannot see what the compiler reads, and would
// otherwise give a cached pass for a binary that has changed.
func dependOnSources() error {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	for _, name := range []string{"cmd", "internal", "docs", "examples", "testdata"} {
		if err == nil {
			err = filepath.WalkDir(filepath.Join(strings.TrimSpace(string(root)), name), func(_ string, _ fs.DirEntry, err error) error { return err })
		}
	}
	return err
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
