package draft

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/reprise/reprise/internal/config"
)

var (
	bare     = regexp.MustCompile(`^[\pL_][\pL\pN_.\\/-]*$`)
	reserved = regexp.MustCompile(`(?i)^(?:null|true|false|yes|no|on|off|y|n)$`)
)

// scalar writes someone else's text as one YAML value that stays that text.
func scalar(text string) string {
	text = config.Literal(text)
	switch {
	case bare.MatchString(text) && !reserved.MatchString(text):
		return text
	case strings.Contains(text, `\`) && !strings.Contains(text, "'") && printable(text) == text:
		return "'" + text + "'"
	}
	return strconv.Quote(printable(text))
}

func sequence(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = scalar(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// printable replaces what could end a line or drive a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r == unicode.ReplacementChar {
			return '?'
		}
		return r
	}, text)
}

// Gap is a value that the file leaves to be filled in.
type Gap struct {
	Line int    `json:"line"`
	Key  string `json:"key"`
	Help string `json:"help"`
}

// page is the file as it is being written.
type page struct {
	lines  []string
	indent string
	gaps   []Gap
}

func (p *page) text() string { return strings.Join(p.lines, "\n") + "\n" }

func (p *page) line(format string, args ...any) {
	p.lines = append(p.lines, strings.TrimRight(p.indent+fmt.Sprintf(format, args...), " "))
}

// block writes this package's own lines.
func (p *page) block(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		p.line("%s", line)
	}
}

// comment folds text, which may hold someone else's, at 100 columns.
func (p *page) comment(format string, args ...any) {
	line := "#"
	for word := range strings.FieldsSeq(printable(fmt.Sprintf(format, args...))) {
		if line != "#" && len(p.indent+line+word) >= 100 {
			p.line("%s", line)
			line = "#"
		}
		line += " " + word
	}
	p.line("%s", line)
}

// under writes a line, then body one level further in.
func (p *page) under(line string, body func()) {
	p.line("%s", line)
	p.indent += "  "
	body()
	p.indent = p.indent[2:]
}

// set writes a value under its help, or a gap when it is "".
func (p *page) set(key, value, help string) {
	if help != "" {
		p.comment("%s", help)
	}
	if value != "" {
		p.line("%s: %s", key, scalar(value))
		return
	}
	p.line("%s: %s", key, config.Gap)
	p.gaps = append(p.gaps, Gap{Line: len(p.lines), Key: key, Help: help})
}

func listed(names []string) string {
	if len(names) > 20 {
		return strings.Join(names[:20], ", ") + ", …"
	}
	return strings.Join(names, ", ")
}
