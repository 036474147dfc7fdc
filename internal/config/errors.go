package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/goccy/go-yaml"
)

// Error is a fault in the configuration. It never quotes the file, which may hold secrets.
type Error struct {
	Line    int // 0 when the fault has no place
	Message string
	// Fix says what to do. It is "" when Message says that too.
	Fix string
}

func (e *Error) Error() string {
	text := e.Message
	if e.Fix != "" {
		text += "; " + e.Fix
	}
	if e.Line == 0 {
		return "configuration: " + text
	}
	return fmt.Sprintf("configuration, line %d: %s", e.Line, text)
}

// Errorf reports a fault on the block's line, in one sentence.
func (b Block) Errorf(format string, args ...any) error {
	return &Error{Line: b.line, Message: fmt.Sprintf(format, args...)}
}

// Fault reports a fault on the block's line, and keeps its fix apart for doctor to show as such.
func (b Block) Fault(message, fix string) error {
	return &Error{Line: b.line, Message: message, Fix: fix}
}

// Unknown reports that name, on the block's line, is none of known.
func (b Block) Unknown(what, name string, known []string) error {
	return b.Fault(Misnamed(what, name, known))
}

// UnknownName is Misnamed in one sentence.
func UnknownName(what, name string, known []string) string {
	message, fix := Misnamed(what, name, known)
	return message + "; " + fix
}

// Misnamed says that name is none of known, and offers the likeliest fix.
func Misnamed(what, name string, known []string) (message, fix string) {
	const maxListed = 30
	others := slices.DeleteFunc(slices.Clone(known), func(other string) bool { return other == name })
	others = slices.Compact(slices.Sorted(slices.Values(others)))
	message = fmt.Sprintf("unknown %s %q", what, name)
	switch nearest := Nearest(name, others); {
	case len(others) == 0:
		return message, "there is none"
	case slices.Contains(known, name):
		return fmt.Sprintf("%s %q does not belong here", what, name), "check its indentation"
	case nearest != "":
		return message, fmt.Sprintf("did you mean %q?", nearest)
	case len(others) > maxListed:
		return message, "remove it or correct its spelling"
	}
	return message, "use one of: " + strings.Join(others, ", ")
}

// Nearest is the one of known that name is most likely a slip for, or "" if none is within two letters of it.
func Nearest(name string, known []string) string {
	typed := strings.ToLower(name[:min(len(name), 100)])
	nearest := ""
	shortest := 3
	for _, candidate := range known {
		if distance := levenshtein.ComputeDistance(typed, strings.ToLower(candidate)); distance < shortest {
			nearest = candidate
			shortest = distance
		}
	}
	return nearest
}

// wantedValues says in the user's words what a field of each kind takes.
var wantedValues = map[reflect.Kind]string{
	reflect.Bool:    "true or false",
	reflect.String:  "a single value",
	reflect.Float64: "a number",
}

// located restates the YAML library's error with its line, and without its excerpt of the file.
func located(err error) error {
	if ours, ok := errors.AsType[*Error](err); ok {
		return ours
	}
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		if wanted, ok := wantedValues[mismatch.DstType.Kind()]; ok {
			return &Error{Line: lineOf(mismatch.Token), Message: "write " + wanted + " here"}
		}
	}
	if positioned, ok := errors.AsType[yaml.Error](err); ok {
		return &Error{Line: lineOf(positioned.GetToken()), Message: positioned.GetMessage()}
	}
	if err != nil {
		return &Error{Message: err.Error()}
	}
	return nil
}
