package config

import (
	"encoding/json"
	"slices"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// Over lays a mapping over defaults. A key of b replaces the default's, and "key: null" removes it.
// Under each key in nested, the two mappings are merged in the same way.
func (b Block) Over(defaults Block, nested ...string) Block {
	base, isMapping := defaults.node.(*ast.MappingNode)
	own, isOwnMapping := b.node.(*ast.MappingNode)
	if !isMapping || (!isOwnMapping && !b.IsZero()) {
		return b
	}
	merged := *base
	merged.Values = nil
	for _, pair := range base.Values {
		if !slices.Contains(b.Keys(), keyOf(pair)) {
			merged.Values = append(merged.Values, pair)
		}
	}
	if isOwnMapping {
		for _, pair := range own.Values {
			key := keyOf(pair)
			value := b.At(key)
			if value.IsZero() {
				continue
			}
			if slices.Contains(nested, key) {
				value = value.Over(defaults.At(key))
			}
			merged.Values = append(merged.Values, ast.MappingValue(pair.Start, pair.Key, value.node))
		}
	}
	return Block{node: &merged, line: b.line, taken: b.taken}
}

// Tree gives the block as encoding/json would decode it, with each number as the json.Number that was written.
func (b Block) Tree() any {
	switch node := b.node.(type) {
	case *ast.MappingNode:
		object := map[string]any{}
		for _, pair := range node.Values {
			object[keyOf(pair)] = Block{node: pair.Value}.Tree()
		}
		return object
	case *ast.SequenceNode:
		list := []any{}
		for _, item := range node.Values {
			list = append(list, Block{node: item}.Tree())
		}
		return list
	case *ast.BoolNode:
		return node.Value
	case *ast.StringNode:
		isNumber := node.Token.Type == token.IntegerType || node.Token.Type == token.FloatType
		if isNumber && json.Valid([]byte(node.Value)) {
			return json.Number(node.Value)
		}
		return node.Value
	}
	return nil
}
