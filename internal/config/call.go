package config

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// Call is a request to the application, or one of its commands. "replay" and "finish" both make one.
type Call struct {
	Via         string            `yaml:"via"`
	URL         string            `yaml:"url"`
	Method      string            `yaml:"method"`
	KeyHeader   string            `yaml:"key_header"`
	ContentType string            `yaml:"content_type"`
	Headers     map[string]string `yaml:"headers"`
	Body        Body              `yaml:"body"`
	Command     Strings           `yaml:"command"`
	// Env lists the variables that the command gets, besides PATH. Default: all of reprise's own,
	// which may include the provider's key.
	Env Strings `yaml:"env"`
	// Timeout bounds one request or one command. Default 30s.
	Timeout Duration `yaml:"timeout"`
}

// Placeholder matches "{word}" in a call.
var Placeholder = regexp.MustCompile(`\{(\w+)\}`)

// Placeholders lists the words that the call needs a value for, each once.
func (c *Call) Placeholders() []string {
	var texts []string
	switch c.Via {
	case ViaCommand:
		texts = c.Command
	case ViaHTTP:
		texts = slices.AppendSeq([]string{c.URL, string(c.Body)}, maps.Values(c.Headers))
	}
	var words []string
	for _, text := range texts {
		for _, match := range Placeholder.FindAllStringSubmatch(text, -1) {
			words = append(words, match[1])
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func (c *Call) setDefaults() {
	c.Method = cmp.Or(c.Method, "POST")
	c.KeyHeader = cmp.Or(c.KeyHeader, "Idempotency-Key")
	c.ContentType = cmp.Or(c.ContentType, "application/json")
	c.Timeout = cmp.Or(c.Timeout, Duration(30*time.Second))
}

// checkCall checks a call by command or by HTTP. exampleCommand shows what a good one looks like.
func checkCall(c *Call, at Block, exampleCommand string) error {
	if c.Via == ViaCommand {
		if len(c.Command) == 0 || strings.ContainsAny(c.Command[0], "{}") {
			return at.At("command").Errorf(`"via: command" needs "command": a program, then its arguments, as in %s`, exampleCommand)
		}
		if c.Body != "" {
			return at.At("body").Fault(`a command has no "body"`, `give it arguments, or use "via: http"`)
		}
		return nil
	}
	if !isWebAddress(c.URL) {
		return at.At("url").Errorf(`"via: http" needs "url", such as https://shop.internal/payments`)
	}
	if c.Env != nil {
		return at.At("env").Fault(`"env" is for a command`, `remove it, and pass what the request needs in "headers"`)
	}
	if c.Body != "" && c.SendsJSON() && !json.Valid(Placeholder.ReplaceAll([]byte(c.Body), []byte("0"))) {
		return at.At("body").Fault(`"body" is not JSON`, `write it as a YAML mapping, or set "content_type" to what it is`)
	}
	return nil
}

// SendsJSON reports whether the request's body is JSON.
func (c *Call) SendsJSON() bool {
	return strings.Contains(strings.ToLower(c.ContentType), "json")
}

// Body is the body of a request, with placeholders. It is written as text, or as YAML that stands for JSON.
type Body string

// UnmarshalYAML reads a text as it is, and turns a mapping or a list into JSON.
func (b *Body) UnmarshalYAML(node ast.Node) error {
	if text, isText := scalar(node); isText {
		*b = Body(text)
	} else {
		*b = Body(asJSON(node))
	}
	return nil
}

func asJSON(node ast.Node) string {
	var parts []string
	switch n := node.(type) {
	case *ast.SequenceNode:
		for _, item := range n.Values {
			parts = append(parts, asJSON(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case *ast.MappingNode:
		// YAML reads a placeholder that is not in quotes, {amount}, as a mapping of one key to nothing.
		if len(n.Values) == 1 && n.Values[0].Value.GetToken().Type == token.ImplicitNullType {
			return "{" + keyOf(n.Values[0]) + "}"
		}
		for _, pair := range n.Values {
			parts = append(parts, jsonString(keyOf(pair))+":"+asJSON(pair.Value))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case *ast.BoolNode:
		return strings.ToLower(n.Token.Value)
	case *ast.StringNode:
		isNumber := n.Token.Type == token.IntegerType || n.Token.Type == token.FloatType
		if isNumber && json.Valid([]byte(n.Value)) {
			return n.Value
		}
		return jsonString(n.Value)
	}
	return "null"
}

func jsonString(text string) string {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return string(quoted)
}
