// Package form is the configuration file as "reprise init" writes it: lines, comments, questions to the user,
// and gaps where no answer came. Each adapter writes its own block on it.
package form

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/reprise/reprise/internal/config"
)

// Question asks for what the database cannot say.
type Question struct {
	// Name is the flag of init that can answer (provider, account, reference, timezone), or else the key.
	Name        string
	Title, Help string
	// Options are the only answers, if there are any. Otherwise Example shows one and Check judges it.
	Options []string
	Example string
	Check   func(string) error
	// Suggested is an answer that a person may accept. It is never written unasked.
	Suggested string
}

// Ask answers a question, or gives "" to leave a gap.
type Ask func(Question) string

// Gap is a value that the file leaves to be filled in.
type Gap struct {
	Line int    `json:"line"`
	Key  string `json:"key"`
	Help string `json:"help"`
}

// commentWidth is the column at which comments are folded.
const commentWidth = 100

// Page is the file as it is being written.
type Page struct {
	// Ask puts a question to the user.
	Ask Ask

	lines  []string
	indent string
	gaps   []Gap
}

// Text is the file so far.
func (p *Page) Text() string { return strings.Join(p.lines, "\n") + "\n" }

// Gaps lists the values that are left to be filled in.
func (p *Page) Gaps() []Gap { return p.gaps }

// Line writes one line of YAML. Pass someone else's text through Scalar first.
func (p *Page) Line(format string, args ...any) {
	p.lines = append(p.lines, strings.TrimRight(p.indent+fmt.Sprintf(format, args...), " "))
}

// Lines writes several lines of YAML as they are.
func (p *Page) Lines(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		p.Line("%s", line)
	}
}

// Comment writes a folded comment, which may hold someone else's text.
func (p *Page) Comment(format string, args ...any) {
	line := "#"
	for word := range strings.FieldsSeq(Printable(fmt.Sprintf(format, args...))) {
		if line != "#" && len(p.indent+line+word) >= commentWidth {
			p.Line("%s", line)
			line = "#"
		}
		line += " " + word
	}
	p.Line("%s", line)
}

// Under writes a line, then calls body, whose lines go one level further in.
func (p *Page) Under(line string, body func()) {
	p.Line("%s", line)
	p.Indented("  ", body)
}

// Indented calls body, whose lines start with these spaces more.
func (p *Page) Indented(spaces string, body func()) {
	outer := p.indent
	p.indent += spaces
	body()
	p.indent = outer
}

// Set writes a value under its help, or a gap when the value is "".
func (p *Page) Set(key, value, help string) {
	if help != "" {
		p.Comment("%s", help)
	}
	if value != "" {
		p.Line("%s: %s", key, Scalar(value))
		return
	}
	p.Line("%s: %s", key, config.Gap)
	p.gaps = append(p.gaps, Gap{Line: len(p.lines), Key: key, Help: help})
}

// Answer asks for the value of one key, writes it, and returns it.
func (p *Page) Answer(key string, q Question) string {
	q.Name = cmp.Or(q.Name, key)
	value := p.Ask(q)
	p.Set(key, value, q.Help)
	return value
}

// Matching makes a Question's Check that accepts what pattern matches. wanted says that in words.
func Matching(pattern *regexp.Regexp, wanted string) func(string) error {
	return func(text string) error {
		if !pattern.MatchString(text) {
			// The text is not quoted: it may be a secret that was pasted by mistake.
			return fmt.Errorf("write %s", wanted)
		}
		return nil
	}
}
