package term

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/reprise/reprise/internal/report"
	"github.com/reprise/reprise/internal/setup/doctor"
)

var levelColours = map[doctor.Level]lipgloss.Color{
	doctor.OK:      "2",
	doctor.Warning: "3",
	doctor.Failure: "1",
	doctor.Skipped: "8",
}

// Checkup prints doctor's findings as they come, and counts them.
type Checkup struct {
	Out     *Out
	Counts  map[doctor.Level]int
	subject string
}

// NewCheckup starts with every count at zero.
func NewCheckup(o *Out) *Checkup {
	return &Checkup{Out: o,
		Counts: map[doctor.Level]int{doctor.OK: 0, doctor.Warning: 0, doctor.Failure: 0, doctor.Skipped: 0}}
}

// Finding prints one finding, under its subject.
func (c *Checkup) Finding(f doctor.Finding) {
	c.Counts[f.Level]++
	o := c.Out
	if o.JSON {
		report.FindingJSON(o.Stdout, f)
		return
	}
	if f.Subject != c.subject {
		if c.subject != "" {
			o.Printf("\n")
		}
		c.subject = f.Subject
		o.Printf("%s\n", Bold(report.Safe(f.Subject)))
	}
	head := fmt.Sprintf("  %-8s %-14s ", f.Level, f.Check)
	margin := strings.Repeat(" ", len(head))
	level := lipgloss.NewStyle().Foreground(levelColours[f.Level]).Render(string(f.Level))
	o.Printf("%s\n", strings.Replace(fold(report.Safe(f.Message), head, margin), string(f.Level), level, 1))
	if f.Line > 0 {
		o.Printf("%s\n", fold(report.Safe(fmt.Sprintf("Fix, line %d: %s", f.Line, f.Fix)), margin, margin))
	} else if f.Fix != "" {
		o.Printf("%s\n", fold(report.Safe("Fix: "+f.Fix), margin, margin))
	}
	// A statement stays on one line, to be copied whole.
	for _, statement := range f.SQL {
		o.Printf("    %s\n", Bold(report.Safe(statement)+";"))
	}
}

// Summary closes the report.
func (c *Checkup) Summary() {
	if c.Out.JSON {
		report.CheckupJSON(c.Out.Stdout, c.Counts)
		return
	}
	tally := report.Count(c.Counts[doctor.Failure], "failure") + ", " +
		report.Count(c.Counts[doctor.Warning], "warning") + "."
	if c.Counts[doctor.Failure] > 0 {
		c.Out.Printf("\n%s Mend the failures before you trust a verdict.\n", tally)
		c.Out.Commands("reprise doctor")
		return
	}
	c.Out.Printf("\n%s Nothing stands in the way of looking.\n", tally)
	c.Out.Commands("reprise preview")
}
