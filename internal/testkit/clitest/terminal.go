package clitest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/hinshun/vt10x"
)

// Terminal is a command on a real pseudo-terminal, which answers no queries.
type Terminal struct {
	t      testing.TB
	cmd    *exec.Cmd
	tty    *os.File
	size   pty.Winsize
	screen output
	read   int // how much of the screen Expect has passed
	ended  chan struct{}
}

// Terminal starts a command on a pseudo-terminal of 100 columns and 50 lines.
func (c CLI) Terminal(args ...string) *Terminal {
	c.T.Helper()
	return c.terminal(pty.Winsize{Rows: 50, Cols: 100}, args)
}

// SmallTerminal starts a command on a pseudo-terminal of 80 columns and 24 lines.
func (c CLI) SmallTerminal(args ...string) *Terminal {
	c.T.Helper()
	return c.terminal(pty.Winsize{Rows: 24, Cols: 80}, args)
}

func (c CLI) terminal(size pty.Winsize, args []string) *Terminal {
	c.T.Helper()
	// The prompt library asks the terminal nothing under CI, which would hide a stall.
	term := &Terminal{t: c.T, cmd: c.With("TERM=xterm-256color", "CI=").Command(args...), size: size, ended: make(chan struct{})}
	var err error
	term.tty, err = pty.StartWithSize(term.cmd, &size)
	if err != nil {
		c.T.Fatal(err)
	}
	go func() {
		_, _ = io.Copy(&term.screen, term.tty) // ends with an error when the command does
		_ = term.cmd.Wait()
		close(term.ended)
	}()
	c.T.Cleanup(func() {
		_ = term.cmd.Process.Kill()
		_ = term.tty.Close()
		<-term.ended
		if c.T.Failed() {
			c.T.Logf("the terminal showed:\n%s", term.Text())
		}
	})
	return term
}

// Raw is all that the command wrote, escape sequences included.
func (term *Terminal) Raw() string { return term.screen.String() }

// Text is all that the command wrote, without escape sequences.
func (term *Terminal) Text() string { return ansi.Strip(term.Raw()) }

// Expect waits for each text in turn, after those expected before.
func (term *Terminal) Expect(texts ...string) *Terminal {
	term.t.Helper()
	for _, text := range texts {
		Eventually(term.t, "the terminal to show "+text, func() bool {
			shown := term.Text()
			at := strings.Index(shown[min(term.read, len(shown)):], text)
			if at >= 0 {
				term.read += at + len(text)
			}
			return at >= 0
		})
	}
	return term
}

// Screen is what a person would see now: neither what has scrolled away, nor what was erased.
func (term *Terminal) Screen() string {
	emulator := vt10x.New(vt10x.WithSize(int(term.size.Cols), int(term.size.Rows)))
	_, _ = io.WriteString(emulator, term.Raw()) // it writes to memory
	return emulator.String()
}

// Shows waits until the texts are all on the screen together. Any run of blanks or line ends counts as one space.
func (term *Terminal) Shows(texts ...string) *Terminal {
	term.t.Helper()
	Eventually(term.t, fmt.Sprintf("the screen to show %q", texts), func() bool {
		screen := strings.Join(strings.Fields(term.Screen()), " ")
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
	return term
}

// Type presses keys.
func (term *Terminal) Type(keys string) *Terminal {
	term.t.Helper()
	if _, err := io.WriteString(term.tty, keys); err != nil {
		term.t.Fatal(err)
	}
	return term
}

// Exit waits for the command to end with this code.
func (term *Terminal) Exit(code int) {
	term.t.Helper()
	select {
	case <-term.ended:
	case <-time.After(2 * time.Minute):
		term.t.Fatal("the command did not end")
	}
	if got := term.cmd.ProcessState.ExitCode(); got != code {
		term.t.Fatalf("exit %d, want %d", got, code)
	}
}
