package clitest

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"
)

// Result is what an ended command left.
type Result struct {
	t              testing.TB
	Args           []string
	Stdout, Stderr string
	Code           int // -1 when a signal ended it
	Signal         syscall.Signal
}

func (r Result) String() string {
	return fmt.Sprintf("reprise %s: exit %d\n%s%s", strings.Join(r.Args, " "), r.Code, r.Stdout, r.Stderr)
}

// Brief is the command, how it ended and why: stderr, and each attempt that did not succeed.
// Output that is not JSON comes whole.
func (r Result) Brief() string {
	ending := fmt.Sprint("exit ", r.Code)
	if r.Signal != 0 {
		ending = r.Signal.String()
	}
	brief := fmt.Sprintf("reprise %s: %s\n%s", strings.Join(r.Args, " "), ending, r.Stderr)
	for text := range strings.Lines(r.Stdout) {
		line := Line{gjson.Parse(text)}
		switch {
		case !gjson.Valid(text), line.Text("level") == "failure":
			brief += text
		case line.Text("type") == "attempt" && line.Text("outcome") != "succeeded":
			brief += fmt.Sprintf("%s %s: %s\n", line.Text("key"), line.Text("outcome"), line.Text("detail"))
		case line.Text("evidence") == "unreachable":
			brief += fmt.Sprintf("%s: %s\n", line.Text("key"), line.Text("explanation"))
		}
	}
	return strings.TrimSpace(brief)
}

// Expect ends the test unless the exit code is this one.
func (r Result) Expect(code int) Result {
	r.t.Helper()
	if r.Code != code {
		r.t.Fatalf("want exit %d from %s", code, r.Brief())
	}
	return r
}

// Says fails the test unless each text was printed, on either stream.
func (r Result) Says(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.Stdout, text) && !strings.Contains(r.Stderr, text) {
			r.t.Errorf("want %q from %s", text, r)
		}
	}
	return r
}

// Line is one JSON line: line.Get("counts.converged").Int().
type Line struct{ gjson.Result }

// Text returns the value at a path as a string, "" when it is missing.
func (l Line) Text(path string) string { return l.Get(path).String() }

// Lines returns the JSON lines of one "type". It ends the test if stdout holds anything but JSON lines.
func (r Result) Lines(kind string) []Line {
	r.t.Helper()
	var lines []Line
	for text := range strings.Lines(r.Stdout) {
		if !gjson.Valid(text) {
			r.t.Fatalf("%q is not JSON, in %s", text, r)
		}
		if line := (Line{gjson.Parse(text)}); line.Text("type") == kind {
			lines = append(lines, line)
		}
	}
	return lines
}

// ByKey maps the "key" of each line of one type to one of its fields: ByKey("dossier", "code").
func (r Result) ByKey(kind, field string) map[string]string {
	r.t.Helper()
	values := map[string]string{}
	for _, line := range r.Lines(kind) {
		values[line.Text("key")] = line.Text(field)
	}
	return values
}

// Summary returns the summary, and checks that there is one and that it comes last.
func (r Result) Summary() Line {
	r.t.Helper()
	summaries := r.Lines("summary")
	if len(summaries) != 1 || !strings.HasSuffix(strings.TrimSpace(r.Stdout), strings.TrimSpace(summaries[0].Raw)) {
		r.t.Fatalf("want one closing summary from %s", r)
	}
	return summaries[0]
}
