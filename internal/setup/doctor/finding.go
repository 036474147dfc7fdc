package doctor

import (
	"errors"
	"fmt"
	"strings"

	"github.com/reprise/reprise/internal/config"
)

// Level says how much a finding matters.
type Level string

// The levels. A failure means that verdicts would be wrong or missing. A warning means that
// something is slow, cannot be verified, or will be refused.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Failure Level = "failure"
	// Skipped is a check that needs what an earlier one found missing.
	Skipped Level = "skipped"
)

// Finding is one result of a check.
type Finding struct {
	// Subject is "connections", "provider NAME" or "flow NAME".
	Subject string `json:"subject"`
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
	// Line is the place in the configuration that the fix is about.
	Line int `json:"line,omitempty"`
	// SQL holds statements for the database's owner to run, one at a time.
	SQL []string `json:"sql,omitempty"`
}

// check collects the findings of one check.
type check struct{ findings []*Finding }

func (c *check) add(level Level, format string, args ...any) *Finding {
	finding := &Finding{Level: level, Message: fmt.Sprintf(format, args...)}
	c.findings = append(c.findings, finding)
	return finding
}

// otherwise reports success if nothing was found.
func (c *check) otherwise(format string, args ...any) {
	if len(c.findings) == 0 {
		c.add(OK, format, args...)
	}
}

// addError turns an error into a finding, with its fix and its line if it has them.
func (c *check) addError(level Level, err error) *Finding {
	const usualFix = "check that the server is up, and that this role may read what the configuration names"
	fault, placed := errors.AsType[*config.Error](err)
	if !placed {
		return c.addSentence(level, err.Error(), usualFix)
	}
	var finding *Finding
	if fault.Fix != "" {
		finding = c.add(level, "%s", fault.Message).fix("%s", fault.Fix)
	} else {
		finding = c.addSentence(level, fault.Message, usualFix)
	}
	finding.Line = fault.Line
	return finding
}

// addSentence shows a reason that exists only as text, as those kept in a dossier do. What follows a
// semicolon is shown as its fix. That is layout only: no level or verdict depends on the wording.
func (c *check) addSentence(level Level, text, usualFix string) *Finding {
	message, fix, found := strings.Cut(text, "; ")
	if !found {
		fix = usualFix
	}
	return c.add(level, "%s", message).fix("%s", fix)
}

// addUnknown fails a name that is none of known.
func (c *check) addUnknown(what, name string, known []string) *Finding {
	message, fix := config.Misnamed(what, name, known)
	return c.add(Failure, "%s", message).fix("%s", fix)
}

func (f *Finding) fix(format string, args ...any) *Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

func (f *Finding) at(block config.Block) *Finding {
	f.Line = block.Line()
	return f
}

func (f *Finding) sql(statements ...string) { f.SQL = append(f.SQL, statements...) }
