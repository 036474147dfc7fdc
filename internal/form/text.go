package form

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/reprise/reprise/internal/config"
)

var (
	needsNoQuotes = regexp.MustCompile(`^[\pL_][\pL\pN_.\\/-]*$`)
	yamlKeyword   = regexp.MustCompile(`(?i)^(?:null|true|false|yes|no|on|off|y|n)$`)
)

// Scalar writes someone else's text as one YAML value that stays that text.
func Scalar(text string) string {
	text = config.Literal(text)
	switch {
	case needsNoQuotes.MatchString(text) && !yamlKeyword.MatchString(text):
		return text
	case strings.Contains(text, `\`) && !strings.Contains(text, "'") && Printable(text) == text:
		return "'" + text + "'"
	}
	return strconv.Quote(Printable(text))
}

// Sequence writes texts as a YAML list on one line.
func Sequence(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Scalar(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// Printable replaces what could end a line or drive a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r == unicode.ReplacementChar {
			return '?'
		}
		return r
	}, text)
}

// Listed joins the first few of names, for a comment or a question.
func Listed(names []string) string {
	const shown = 20
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + ", …"
	}
	return strings.Join(names, ", ")
}
