package term

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/internal/report"
)

// pageWidth is the width that prose is folded to.
const pageWidth = 100

// fold breaks prose to the page's width.
func fold(text, first, rest string) string { return foldTo(pageWidth, text, first, rest) }

// foldTo breaks lines at spaces only, so that an id is never cut. first leads the first line, and rest the others.
func foldTo(width int, text, first, rest string) string {
	var folded strings.Builder
	line := first
	empty := true
	for word := range strings.FieldsSeq(text) {
		if !empty && utf8.RuneCountInString(line+word) >= width {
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
