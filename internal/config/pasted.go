package config

import (
	"errors"
	"regexp"
	"strings"
)

const noBreakSpace = "\u00a0"

// lineStart matches what stands before a line's value: its indentation, a dash and a key.
var lineStart = regexp.MustCompile(`(?m)^[ \x{a0}]*(?:-[ \x{a0}]+)?(?:[\w.-]+:[ \x{a0}]+)?`)

// plainSpaces mends the no-break spaces of text that was copied from a web page. Those within a value are data.
func plainSpaces(text string) string {
	if !strings.Contains(text, noBreakSpace) {
		return text
	}
	return lineStart.ReplaceAllStringFunc(text, func(start string) string {
		return strings.ReplaceAll(start, noBreakSpace, " ")
	})
}

// slips are the usual causes of a syntax error, by what the line looks like. The library names only the token.
var slips = []struct {
	line         *regexp.Regexp
	message, fix string
}{
	{
		regexp.MustCompile("^\\s*```"),
		"this is a Markdown fence, not YAML", "remove the lines that start with ```",
	},
	{
		regexp.MustCompile(`^ *\t`),
		"the line is indented with a tab, which YAML forbids", "indent with spaces",
	},
	{
		regexp.MustCompile(noBreakSpace),
		"the line holds a no-break space, as text from a web page often does", "type its spaces again",
	},
	{
		regexp.MustCompile(`"[^"]*\\[A-Z][^"]*"`),
		"YAML reads a backslash within double quotes as an escape", `use single quotes, as in 'App\Message\Charge'`,
	},
	{
		regexp.MustCompile(`[{\[][^"']*(?:\$\{|\{\w+\})`),
		`within {…} or […], a value that holds braces needs quotes, as in "${NAME}"`, "",
	},
}

// nameSlip restates a syntax error of text when its line shows the cause.
func nameSlip(err error, text string) error {
	fault, ok := errors.AsType[*Error](err)
	lines := strings.Split(text, "\n")
	if !ok || fault.Line < 1 || fault.Line > len(lines) {
		return err
	}
	for _, slip := range slips {
		if slip.line.MatchString(lines[fault.Line-1]) {
			return &Error{Line: fault.Line, Message: slip.message, Fix: slip.fix}
		}
	}
	return err
}
