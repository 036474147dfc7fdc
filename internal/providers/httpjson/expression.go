package httpjson

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/itchyny/gojq"
	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/config"
)

// expressionTimeout bounds one run of one expression. A sound one takes milliseconds on the largest reply.
// A test shortens it.
var expressionTimeout = 3 * time.Second

// errEndless ends the whole look-up, since each further dossier would wait as long.
var errEndless = errors.New("did not end")

// document is JSON that expressions are run on: a reply, or one of its items.
type document struct {
	gjson.Result
	// page and status are those of the request that brought it.
	page   json.RawMessage
	status int
	// tree is decoded for the first jq expression.
	tree    any
	decoded bool
}

// part gives a document within this one.
func (d *document) part(value gjson.Result) *document {
	return &document{Result: value, page: d.page, status: d.status}
}

// decodeJSON keeps numbers as they are written, so that no amount passes through a float.
func decodeJSON(text string) (tree any, err error) {
	if !json.Valid([]byte(text)) {
		return nil, errors.New("it is not JSON")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&tree)
	return tree, err
}

// expression reads one value from a document, by a dotted path or by jq. The nil expression is a key that is not set.
type expression struct {
	// name is how messages call it.
	name string
	path string
	code *gojq.Code // nil for a path
	vars []any
}

// compiler makes the expressions of one block, and keeps the first fault.
type compiler struct {
	names  []string
	values []any
	err    error
}

func newCompiler(vars map[string]string) *compiler {
	c := &compiler{names: []string{"$page", "$status"}}
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		c.names = append(c.names, "$"+name)
		c.values = append(c.values, vars[name])
	}
	return c
}

func isJQ(text string) bool { return strings.HasPrefix(text, ".") || strings.HasPrefix(text, "(") }

// compile reads the text of a key, which stands in block.
func (c *compiler) compile(block config.Block, key, text string) *expression {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil
	}
	if !isJQ(text) {
		return &expression{name: fmt.Sprintf("%q", text), path: text}
	}
	e := &expression{name: fmt.Sprintf("the expression of %q", key), vars: c.values}
	query, err := gojq.Parse(text)
	if err == nil {
		e.code, err = gojq.Compile(query, gojq.WithVariables(c.names))
	}
	if err != nil && c.err == nil {
		c.err = block.At(key).Fault(fmt.Sprintf("%s is not valid jq: %v", e.name, err), "correct it, or write a dotted path")
	}
	return e
}

// compileTests is compile for a key that holds conditions. A condition that is not jq would be read as a path.
func (c *compiler) compileTests(block config.Block, key string, texts ...string) []*expression {
	var tests []*expression
	for _, text := range texts {
		test := c.compile(block, key, text)
		if test == nil {
			continue
		}
		if test.code == nil && strings.ContainsAny(text, " =<>") && c.err == nil {
			c.err = block.At(key).Fault(fmt.Sprintf("%q is read as a path", key), `start a jq expression with "." or "("`)
		}
		tests = append(tests, test)
	}
	return tests
}

// value gives the expression's one value. That of a missing path, and of the nil expression, is null.
func (e *expression) value(ctx context.Context, d *document) (gjson.Result, error) {
	switch {
	case e == nil:
		return gjson.Result{}, nil
	case e.code == nil:
		return d.Get(e.path), nil
	}
	result, err := e.run(ctx, d)
	if err != nil {
		return gjson.Result{}, fmt.Errorf("%s %w", e.name, err)
	}
	if _, computed := result.(float64); computed {
		return gjson.Result{}, fmt.Errorf("%s computes with fractions, which are not exact; read the number as it is",
			e.name)
	}
	encoded, err := gojq.Marshal(result)
	return gjson.ParseBytes(encoded), err
}

func (e *expression) run(ctx context.Context, d *document) (any, error) {
	if !d.decoded {
		d.tree, _ = decodeJSON(d.Raw) // it has been parsed before
		d.decoded = true
	}
	page, _ := decodeJSON(string(d.page)) // null on a first page
	ctx, cancel := context.WithTimeoutCause(ctx, expressionTimeout, errEndless)
	defer cancel()
	results := e.code.RunWithContext(ctx, d.tree, append([]any{page, d.status}, e.vars...)...)
	first, found := results.Next()
	if !found {
		return nil, errors.New("gives no value")
	}
	if err, failed := first.(error); failed {
		return nil, explain(ctx, err)
	}
	second, found := results.Next()
	if err, failed := second.(error); failed {
		return nil, explain(ctx, err)
	}
	if found {
		return nil, errors.New("gives several values")
	}
	return first, nil
}

// explain leaves out jq's own words, which quote the reply. It keeps those of error("…").
func explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if raised, ok := errors.AsType[gojq.ValueError](err); ok {
		if text, isText := raised.Value().(string); isText {
			return fmt.Errorf("fails: %.200s", text)
		}
	}
	return errors.New("fails on the provider's reply, which has another shape than it expects")
}

// test gives the value of a condition, which must be true or false.
func (e *expression) test(ctx context.Context, d *document) (bool, error) {
	value, err := e.value(ctx, d)
	if err == nil && !value.IsBool() {
		err = fmt.Errorf("%s is neither true nor false in the provider's reply", e.name)
	}
	return value.Type == gjson.True, err
}
