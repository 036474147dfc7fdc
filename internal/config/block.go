package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// Block is a part of the file, kept as written so that its owner can decode it and point at its lines.
type Block struct {
	node ast.Node
	line int
	// taken lists the keys that Split left to someone else. They are still offered as spellings.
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
		return Block{line: lineOf(unknown.Token)}.Unknown("key", unknown.Token.Value, known)
	}
	return located(err)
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
