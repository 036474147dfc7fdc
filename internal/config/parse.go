package config

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 1 << 20
	maxValues    = 100_000 // after aliases are expanded
	maxDepth     = 32
)

var variable = regexp.MustCompile(`\$?\$\{([A-Za-z_]\w*)\}`)

// ParseBlock reads YAML and replaces each ${VARIABLE} in its values. "$${" stands for "${".
func ParseBlock(data []byte) (Block, error) {
	if len(data) > maxFileBytes {
		return Block{}, &Error{Message: "the file is larger than 1 MiB; is it the right one?"}
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return Block{}, located(err)
	}
	if at := bytes.IndexRune(data, '\uFFFD'); at >= 0 {
		return Block{}, &Error{Line: 1 + bytes.Count(data[:at], []byte("\n")),
			Message: "the text is not UTF-8; save the file as UTF-8"}
	}
	text := plainSpaces(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	tokens := lexer.Tokenize(text)
	if err := cmp.Or(checkBrackets(tokens), checkGaps(tokens)); err != nil {
		return Block{}, err
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return Block{}, nameSlip(located(err), text)
	}
	docs := slices.DeleteFunc(file.Docs, func(doc *ast.DocumentNode) bool {
		return doc.Body == nil || doc.Body.Type() == ast.DirectiveType
	})
	switch {
	case len(docs) == 0:
		return Block{}, nil
	case len(docs) > 1:
		return Block{}, errorAt(docs[1].Body, `a second YAML document starts here; remove the "---" above it`)
	}
	node, err := (&resolver{anchors: map[string]ast.Node{}}).resolve(docs[0].Body, 0)
	return Block{node: node}, err
}

// checkBrackets refuses deep nesting before the parser, whose cost grows with the square of it.
func checkBrackets(tokens token.Tokens) error {
	depth := 0
	for _, tk := range tokens {
		switch tk.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
			if depth > maxDepth {
				return &Error{Line: lineOf(tk), Message: fmt.Sprintf("nested deeper than %d levels", maxDepth)}
			}
		case token.SequenceEndType, token.MappingEndType:
			depth--
		}
	}
	return nil
}

// resolver copies a tree into one that holds only mappings, sequences, strings, booleans and nulls.
// Numbers become their own text, because the library reads 007 as 7. Variables are replaced after
// parsing, so that a secret's characters are never taken for YAML.
type resolver struct {
	anchors map[string]ast.Node
	values  int
}

func (r *resolver) resolve(node ast.Node, depth int) (ast.Node, error) {
	r.values++
	if r.values > maxValues || depth > maxDepth {
		return nil, errorAt(node, "more than %d values or %d levels; look for an alias that repeats itself", maxValues,
			maxDepth)
	}
	switch n := node.(type) {
	case *ast.MappingNode:
		return r.mapping(n, depth)
	case *ast.SequenceNode:
		sequence := ast.Sequence(n.Start, n.IsFlowStyle)
		for _, item := range n.Values {
			value, err := r.resolve(item, depth+1)
			if err != nil {
				return nil, err
			}
			sequence.Values = append(sequence.Values, value)
		}
		return sequence, nil
	case *ast.AnchorNode:
		r.anchors[n.Name.GetToken().Value] = n.Value
		return r.resolve(n.Value, depth)
	case *ast.AliasNode:
		name := n.Value.GetToken().Value
		if r.anchors[name] == nil {
			return nil, errorAt(n, "no anchor &%s comes before this alias; quote the value if it is text", name)
		}
		return r.resolve(r.anchors[name], depth+1)
	case *ast.StringNode:
		return expand(n.Token, n.Value)
	case *ast.LiteralNode:
		return expand(n.Start, n.Value.Value)
	case *ast.IntegerNode, *ast.FloatNode, *ast.InfinityNode, *ast.NanNode:
		return ast.String(n.GetToken()), nil
	case *ast.BoolNode, *ast.NullNode:
		return n, nil
	}
	return nil, errorAt(node, "YAML tags and complex keys are not supported; quote the value if it is text")
}

func (r *resolver) mapping(n *ast.MappingNode, depth int) (ast.Node, error) {
	mapping := ast.Mapping(n.Start, n.IsFlowStyle)
	var inherited []*ast.MappingValueNode
	seen := map[string]bool{}
	for _, pair := range n.Values {
		value, err := r.resolve(pair.Value, depth+1)
		if err != nil {
			return nil, err
		}
		if pair.Key.IsMergeKey() {
			inherited = append(inherited, pairs(value)...)
			continue
		}
		key := ast.String(pair.Key.GetToken())
		seen[key.Value] = true
		mapping.Values = append(mapping.Values, ast.MappingValue(pair.Start, key, value))
	}
	for _, pair := range inherited {
		if !seen[keyOf(pair)] {
			mapping.Values = append(mapping.Values, pair)
		}
	}
	return mapping, nil
}

func expand(tk *token.Token, text string) (ast.Node, error) {
	node := ast.String(tk)
	var err error
	node.Value = variable.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "$$") {
			return match[1:]
		}
		name := match[2 : len(match)-1]
		value := os.Getenv(name)
		if value == "" {
			err = errorAt(node, "variable %s is not set; run: export %[1]s=…", name)
		}
		return value
	})
	return node, err
}

func errorAt(node ast.Node, format string, args ...any) error {
	if node == nil {
		return Block{}.Errorf(format, args...)
	}
	return Block{line: lineOf(node.GetToken())}.Errorf(format, args...)
}
