// Package term draws on a terminal: tables, prompts and progress. Under --json it hands over to package report.
package term

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"github.com/charmbracelet/lipgloss"
	"github.com/vbauerster/mpb/v8"
	xterm "golang.org/x/term"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/report"
	"github.com/reprise/reprise/internal/term/unasked"
)

func init() { unasked.Restore() }

// Out is where a command prints. Results go to Stdout; progress, prompts and warnings to Stderr.
type Out struct {
	Stdout, Stderr io.Writer
	JSON           bool
	// Config is the --config that suggested commands must repeat, or "".
	Config string
	Zone   report.Zone

	bars atomic.Pointer[mpb.Progress]
}

// New prints to the process's own streams.
func New() *Out { return &Out{Stdout: &checkedWriter{to: os.Stdout}, Stderr: os.Stderr} }

// Printf writes a result. Its strings must have been through Safe.
func (o *Out) Printf(format string, args ...any) { _, _ = fmt.Fprintf(o.Stdout, format, args...) }

// Warn writes a line that is not part of the result.
func (o *Out) Warn(text string) {
	text = report.Safe(text)
	if columns, _, err := xterm.GetSize(int(os.Stderr.Fd())); err == nil && columns >= narrowestScreen {
		text = foldTo(columns, text, "", "  ")
	}
	// A progress bar would draw over the line, so it is asked to print it, which it refuses once it has ended.
	if bars := o.bars.Load(); bars != nil {
		if _, err := fmt.Fprintln(bars, "\r"+text); err == nil {
			return
		}
	}
	_, _ = fmt.Fprintln(o.Stderr, text)
}

// Wrote says, after the result, which files a command has written.
func (o *Out) Wrote(files ...string) {
	if len(files) > 0 && !o.JSON {
		o.Warn("")
	}
	for _, file := range files {
		o.Warn("Wrote " + file)
	}
}

// title writes the parts of a heading on one line, or on more if the screen is narrow.
func (o *Out) title(parts ...string) { o.Printf("%s\n", fold(strings.Join(parts, " · "), "", "  ")) }

// Paragraph writes indented text, folded to the page's width at spaces only.
func (o *Out) Paragraph(text string) { o.Printf("\n%s\n", fold(report.Safe(text), "  ", "  ")) }

// aside writes faint text that has been through Safe. rest leads each line but the first.
func (o *Out) aside(text, rest string) {
	for line := range strings.SplitSeq(fold(text, "  ", rest), "\n") {
		o.Printf("%s\n", Faint(line))
	}
}

// Commands writes what to type next.
func (o *Out) Commands(commands ...string) {
	if len(commands) > 0 {
		o.Printf("\n")
	}
	for _, command := range commands {
		if o.Config != "" {
			command = strings.Replace(command, "reprise ", "reprise --config "+report.Quote(o.Config)+" ", 1)
		}
		o.Printf("  %s\n", Bold(report.Safe(command)))
	}
}

// Colour helps, and never carries meaning alone. The library leaves it out off a terminal and under NO_COLOR.
var colours = map[string]lipgloss.Color{
	string(dossier.Converged):        "2",
	string(dossier.Replayable):       "6",
	string(dossier.ToFix):            "3",
	string(dossier.ToArbitrate):      "1",
	string(dossier.OutcomeSucceeded): "2",
	string(dossier.OutcomePending):   "6",
	string(dossier.OutcomeFailed):    "1",
	string(dossier.OutcomeUnknown):   "3",
}

func coloured[T ~string](word T) string {
	return lipgloss.NewStyle().Foreground(colours[string(word)]).Render(report.Safe(string(word)))
}

// command sets a line to type apart from the prose around it.
func command(text string) string {
	return lipgloss.NewStyle().Foreground(lipgloss.Color("6")).Render(text)
}

// Bold stresses one line of text.
func Bold(text string) string { return lipgloss.NewStyle().Bold(true).Render(text) }

// Faint plays down one line of text.
func Faint(text string) string {
	if text == "" {
		return ""
	}
	return lipgloss.NewStyle().Faint(true).Render(text)
}
