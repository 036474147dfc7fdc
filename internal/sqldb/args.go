package sqldb

import (
	"encoding/hex"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Args gives a statement's @arguments their values.
type Args map[string]Arg

// Arg is one value. The database converts text to the type that it expects. The zero Arg is NULL.
type Arg struct {
	kind  Kind
	text  string
	items []string
	list  bool
}

// Text is a value in the database's own text form.
func Text(value string) Arg { return Arg{kind: KindText, text: value} }

// TextOrNull is Text, with NULL for the empty string.
func TextOrNull(value string) Arg {
	if value == "" {
		return Arg{}
	}
	return Text(value)
}

// Raw gives back a value that was read from a Row; nil is NULL.
func Raw(value []byte, binary bool) Arg {
	switch {
	case value == nil:
		return Arg{}
	case binary:
		return Arg{kind: KindBytes, text: string(value)}
	}
	return Text(string(value))
}

// List is the argument of Dialect.In.
func List(items []string) Arg { return Arg{list: true, items: items} }

// BinaryList is List for a binary column: each item holds raw bytes.
func BinaryList(items []string) Arg { return Arg{kind: KindBytes, list: true, items: items} }

// Each pattern matches what may hide an "@" (strings, quoted names, comments, operators) or an argument.
var tokens = map[Dialect]*regexp.Regexp{
	Postgres: anyOf(
		`\b[eE]'(?:[^'\\]|\\.|'')*'`, // a string with backslash escapes
		`'[^']*'`,
		`"[^"]*"`,
		`--[^\n]*`,
		`/\*.*?\*/`,
		`\$(?:[A-Za-z_]\w*)?\$.*?\$(?:[A-Za-z_]\w*)?\$`, // a dollar-quoted string
		`<@|@@`,
		`@[A-Za-z_]\w*`),
	MySQL: anyOf(
		`'(?:[^'\\]|\\.)*'`,
		`"(?:[^"\\]|\\.)*"`,
		"`[^`]*`",
		`(?:--\s|#)[^\n]*`,
		`/\*.*?\*/`,
		`@@\w*`, // a server variable
		`@[A-Za-z_]\w*`),
}

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile("(?s)" + strings.Join(patterns, "|"))
}

// splitCache holds parts by splitKey. Statements come from the code and the configuration, so it stays small.
var splitCache sync.Map

type splitKey struct {
	dialect   Dialect
	statement string
}

// parts splits a statement around its arguments: text, name, text, name, ..., text.
func (d Dialect) parts(statement string) []string {
	if cached, ok := splitCache.Load(splitKey{d, statement}); ok {
		return cached.([]string)
	}
	var parts []string
	from := 0
	for _, span := range tokens[d].FindAllStringIndex(statement, -1) {
		if statement[span[0]] == '@' && statement[span[0]+1] != '@' {
			parts = append(parts, statement[from:span[0]], statement[span[0]+1:span[1]])
			from = span[1]
		}
	}
	parts = append(parts, statement[from:])
	splitCache.Store(splitKey{d, statement}, parts)
	return parts
}

// Arguments lists the @names that a statement uses.
func (d Dialect) Arguments(statement string) []string {
	var names []string
	parts := d.parts(statement)
	for i := 1; i < len(parts); i += 2 {
		names = append(names, parts[i])
	}
	return names
}

// bind replaces each @name by a placeholder of its own, so that each use infers its own type.
// An unbound name is an error: MySQL would read it as NULL.
func (d Dialect) bind(statement string, args Args) (string, []any, error) {
	var out strings.Builder
	var values []any
	for i, part := range d.parts(statement) {
		if i%2 == 0 {
			out.WriteString(part)
			continue
		}
		arg, ok := args[part]
		switch {
		case !ok:
			return "", nil, fmt.Errorf("the statement uses @%s, which has no value; available: @%s",
				part, strings.Join(slices.Sorted(maps.Keys(args)), ", @"))
		case d == Postgres:
			values = append(values, arg.value())
			out.WriteString("$" + strconv.Itoa(len(values)))
		case !arg.list:
			values = append(values, arg.value())
			out.WriteString("?")
		case len(arg.items) == 0:
			out.WriteString("NULL")
		default:
			for _, item := range arg.items {
				values = append(values, Raw([]byte(item), arg.kind == KindBytes).value())
			}
			out.WriteString("?" + strings.Repeat(",?", len(arg.items)-1))
		}
	}
	return out.String(), values, nil
}

var arrayEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// value is the argument as the drivers take it. A list becomes a PostgreSQL array literal.
func (a Arg) value() any {
	switch {
	case a.list:
		quoted := make([]string, len(a.items))
		for i, item := range a.items {
			if a.kind == KindBytes {
				item = `\x` + hex.EncodeToString([]byte(item))
			}
			quoted[i] = `"` + arrayEscaper.Replace(item) + `"`
		}
		return "{" + strings.Join(quoted, ",") + "}"
	case a.kind == KindBytes:
		return []byte(a.text)
	case a.kind == KindText:
		return a.text
	}
	return nil
}
