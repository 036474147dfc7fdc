package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// Error is a fault in the configuration. Its message never quotes the file, which may hold secrets.
type Error struct {
	Line    int // 0 when the fault has no place
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return "configuration: " + e.Message
	}
	return fmt.Sprintf("configuration, line %d: %s", e.Line, e.Message)
}

// Block is a part of the file, kept as written so that its owner can decode it and point at its lines.
type Block struct {
	node ast.Node
	line int
	// taken lists keys that someone else has decoded.
	taken []string
}

// UnmarshalYAML keeps the node.
func (b *Block) UnmarshalYAML(node ast.Node) error {
	*b = Block{node: node, line: lineOf(node.GetToken())}
	return nil
}

// IsZero reports whether the block is missing from the file.
func (b Block) IsZero() bool { return b.node == nil || b.node.Type() == ast.NullType }

// Line is the line on which the block starts or, for a missing one, that of what should hold it.
func (b Block) Line() int { return b.line }

// At descends through keys. Where one is missing, it gives an empty block on the nearest line.
func (b Block) At(keys ...string) Block {
	for _, key := range keys {
		next := Block{line: b.line}
		for _, pair := range pairs(b.node) {
			if keyOf(pair) == key {
				next = Block{node: pair.Value, line: lineOf(pair.Key.GetToken())}
			}
		}
		b = next
	}
	return b
}

// Keys lists a mapping's keys, in the order of the file.
func (b Block) Keys() []string {
	var keys []string
	for _, pair := range pairs(b.node) {
		keys = append(keys, keyOf(pair))
	}
	return keys
}

// Text is a scalar's value, or "".
func (b Block) Text() string {
	text, _ := scalar(b.node)
	return text
}

// Canonical spells the block's content the same way, however the file does. It may hold secrets.
func (b Block) Canonical() string {
	var parts []string
	if sequence, ok := b.node.(*ast.SequenceNode); ok {
		for _, item := range sequence.Values {
			parts = append(parts, Block{node: item}.Canonical())
		}
	}
	for _, key := range slices.Sorted(slices.Values(b.Keys())) {
		parts = append(parts, key+":"+b.At(key).Canonical())
	}
	return fmt.Sprintf("%q%s", b.Text(), parts)
}

// Errorf reports a fault on the block's line.
func (b Block) Errorf(format string, args ...any) error {
	return &Error{Line: b.line, Message: fmt.Sprintf(format, args...)}
}

// Split parts a mapping into the named keys and the others.
func (b Block) Split(keys ...string) (named, rest Block) {
	mapping, ok := b.node.(*ast.MappingNode)
	if !ok {
		return b, Block{line: b.line}
	}
	first := *mapping
	second := *mapping
	first.Values = nil
	second.Values = nil
	for _, pair := range mapping.Values {
		if slices.Contains(keys, keyOf(pair)) {
			first.Values = append(first.Values, pair)
		} else {
			second.Values = append(second.Values, pair)
		}
	}
	return Block{node: &first, line: b.line}, Block{node: &second, line: b.line, taken: keys}
}

// Decode fills target, a pointer to a struct with yaml tags, and refuses keys that it does not have.
func (b Block) Decode(target any) error {
	if b.IsZero() {
		return nil
	}
	err := yaml.NodeToValue(b.node, target, yaml.Strict())
	if unknown, ok := errors.AsType[*yaml.UnknownFieldError](err); ok {
		known := keysOf(reflect.TypeOf(target), slices.Clone(b.taken))
		return &Error{Line: lineOf(unknown.Token), Message: UnknownName("key", unknown.Token.Value, known)}
	}
	return located(err)
}

// UnknownName says that name is none of known, and offers the likeliest fix.
func UnknownName(what, name string, known []string) string {
	distance := func(candidate string) int {
		return levenshtein.ComputeDistance(strings.ToLower(name[:min(len(name), 100)]), strings.ToLower(candidate))
	}
	others := slices.DeleteFunc(slices.Clone(known), func(k string) bool { return k == name })
	slices.Sort(others)
	others = slices.Compact(others)
	switch {
	case len(others) == 0:
		return fmt.Sprintf("unknown %s %q; there is none", what, name)
	case slices.Contains(known, name):
		return fmt.Sprintf("%s %q does not belong here; check its indentation", what, name)
	}
	if best := slices.MinFunc(others, func(a, b string) int { return distance(a) - distance(b) }); distance(best) <= 2 {
		return fmt.Sprintf("unknown %s %q; did you mean %q?", what, name, best)
	}
	if len(others) > 30 {
		return fmt.Sprintf("unknown %s %q; remove it or correct its spelling", what, name)
	}
	return fmt.Sprintf("unknown %s %q; use one of: %s", what, name, strings.Join(others, ", "))
}

// keysOf adds the yaml tags of a type, and of the types inside it, to known.
func keysOf(t reflect.Type, known []string) []string {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return keysOf(t.Elem(), known)
	case reflect.Struct:
		for field := range t.Fields() {
			tag, tagged := field.Tag.Lookup("yaml")
			if name, _, _ := strings.Cut(tag, ","); tagged && name != "-" {
				if name != "" {
					known = append(known, name)
				}
				known = keysOf(field.Type, known)
			}
		}
	}
	return known
}

// located restates the library's error with its line, and without its excerpt of the file.
func located(err error) error {
	if ours, ok := errors.AsType[*Error](err); ok {
		return ours
	}
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		wanted := map[reflect.Kind]string{reflect.Bool: "true or false", reflect.String: "a single value", reflect.Float64: "a number"}
		if text, ok := wanted[mismatch.DstType.Kind()]; ok {
			return &Error{Line: lineOf(mismatch.Token), Message: "write " + text + " here"}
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

func lineOf(tk *token.Token) int {
	if tk == nil || tk.Position == nil {
		return 0
	}
	return tk.Position.Line
}

func pairs(node ast.Node) []*ast.MappingValueNode {
	if mapping, ok := node.(*ast.MappingNode); ok {
		return mapping.Values
	}
	return nil
}

func keyOf(pair *ast.MappingValueNode) string {
	key, _ := scalar(pair.Key)
	return key
}

func scalar(node ast.Node) (string, bool) {
	switch n := node.(type) {
	case *ast.StringNode:
		return n.Value, true
	case *ast.BoolNode:
		return n.Token.Value, true
	}
	return "", false
}
