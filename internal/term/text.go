package term

import (
	"cmp"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/reprise/reprise/internal/report"
)

// fold breaks lines at spaces only, so that an id is never cut. first leads the first line, and rest the others.
func fold(text, first, rest string) string { return foldTo(pageWidth(), text, first, rest) }

// foldTo is fold at another width.
func foldTo(width int, text, first, rest string) string {
	var folded strings.Builder
	line := first
	empty := true
	for word := range strings.FieldsSeq(text) {
		if !empty && lipgloss.Width(line+word) >= width {
			folded.WriteString(line + "\n")
			line = rest
			empty = true
		}
		if !empty {
			line += " "
		}
		line += word
		empty = false
	}
	return folded.String() + line
}

func orDash(text string) string { return cmp.Or(report.Safe(text), "-") }
