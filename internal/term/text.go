package term

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/reprise/reprise/internal/report"
)

// unbreakableSpace stands for a space at which a line must not be folded, so that a command can be copied whole.
const unbreakableSpace = "\x00"

// amountSpace finds the space between an amount and its currency.
var amountSpace = regexp.MustCompile(`(\d) ([A-Z]{3})\b`)

// fold breaks lines at spaces only, so that an id is never cut, and keeps an amount beside its currency.
// first leads the first line, and rest the others.
func fold(text, first, rest string) string { return foldTo(pageWidth(), text, first, rest) }

// foldTo is fold at another width.
func foldTo(width int, text, first, rest string) string {
	var folded strings.Builder
	line := first
	empty := true
	for _, word := range words(text) {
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

// words splits text at the spaces where a line may be folded.
func words(text string) []string {
	parts := strings.Fields(amountSpace.ReplaceAllString(text, "${1}"+unbreakableSpace+"${2}"))
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part, unbreakableSpace, " ")
	}
	return parts
}

func orDash(text string) string { return cmp.Or(report.Safe(text), "-") }
