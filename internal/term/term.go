// Package term draws on a terminal: tables, prompts and progress. Under --json it hands over to package report.
package term

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"github.com/charmbracelet/lipgloss"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
	"github.com/vbauerster/mpb/v8"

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

	bars atomic.Pointer[mpb.Progress]
}

// New prints to the process's own streams.
func New() *Out { return &Out{Stdout: &checkedWriter{to: os.Stdout}, Stderr: os.Stderr} }

// Printf writes a result. Its strings must have been through Safe.
func (o *Out) Printf(format string, args ...any) { _, _ = fmt.Fprintf(o.Stdout, format, args...) }

// Warn writes a line that is not part of the result.
func (o *Out) Warn(text string) {
	// A progress bar would draw over the line, so it is asked to print it, which it refuses once it has ended.
	if bars := o.bars.Load(); bars != nil {
		if _, err := fmt.Fprintln(bars, "\r"+report.Safe(text)); err == nil {
			return
		}
	}
	_, _ = fmt.Fprintln(o.Stderr, report.Safe(text))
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

// Paragraph writes indented text, folded to the page's width at spaces only.
func (o *Out) Paragraph(text string) { o.Printf("\n%s\n", fold(report.Safe(text), "  ", "  ")) }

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

// Table writes aligned columns with no borders, and never shortens a cell. A header that starts
// with ">" is that of a right-aligned column. Cells must have been through Safe.
func (o *Out) Table(header []string, rows [][]string) {
	aligns := make(tw.Alignment, len(header))
	titles := make([]string, len(header))
	for i, title := range header {
		aligns[i] = tw.AlignLeft
		if strings.HasPrefix(title, ">") {
			aligns[i] = tw.AlignRight
		}
		titles[i] = Faint(strings.TrimPrefix(title, ">"))
	}
	var drawn strings.Builder
	table := tablewriter.NewTable(&drawn,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{Borders: tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone}})),
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithAlignment(aligns), tablewriter.WithPadding(tw.PaddingDefault))
	if strings.Join(header, "") != "" {
		table.Header(titles)
	}
	_ = table.Bulk(rows)
	_ = table.Render() // it writes to memory
	o.Printf("\n")
	for line := range strings.Lines(drawn.String()) {
		o.Printf(" %s\n", strings.TrimRight(line, " \n"))
	}
}

// tableWithProse is a Table whose last column is raw prose, which gets the room that the others leave.
func (o *Out) tableWithProse(header []string, rows [][]string) {
	last := len(header) - 1
	room := pageWidth - 2
	for column, title := range header[:last] {
		width := len(strings.TrimPrefix(title, ">"))
		for _, row := range rows {
			width = max(width, lipgloss.Width(row[column]))
		}
		room -= width + 2
	}
	for _, row := range rows {
		row[last] = report.Clip(row[last], max(room, 20))
	}
	o.Table(header, rows)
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
