package config

import (
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// Gap is what init writes in place of a value that it could not see.
const Gap = "<FILL IN>"

// Literal spells text so that no part of it is taken for a variable.
func Literal(text string) string {
	return variable.ReplaceAllStringFunc(text, func(match string) string {
		at := strings.Index(match, "${")
		return match[:at] + "$" + match[at:]
	})
}

// checkGaps names them all at once, and before any other fault that they would cause.
func checkGaps(tokens token.Tokens) error {
	var first *Error
	var others []string
	for _, tk := range tokens {
		if tk.Type != token.StringType || tk.Value != Gap {
			continue
		}
		if first != nil {
			others = append(others, fmt.Sprint(lineOf(tk)))
			continue
		}
		first = &Error{Line: lineOf(tk), Message: "a value is still to be filled in; replace " + Gap + " as the comment above it says"}
		if tk.Prev != nil && tk.Prev.Type == token.MappingValueType && tk.Prev.Prev != nil {
			first.Message = fmt.Sprintf("%q", tk.Prev.Prev.Value) + strings.TrimPrefix(first.Message, "a value")
		}
	}
	if first == nil {
		return nil
	}
	if len(others) > 0 {
		first.Message += " (also on line " + strings.Join(others, ", ") + ")"
	}
	return first
}
