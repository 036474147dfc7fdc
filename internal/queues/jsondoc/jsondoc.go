// Package jsondoc reads JSON payloads as queues.Node, with numbers kept as they were written.
package jsondoc

import (
	"bytes"
	"errors"
	"iter"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/queues"
)

var errInvalid = errors.New("the payload is not valid JSON")

// Value is a place in a document. The zero Value is a missing one.
type Value struct{ result gjson.Result }

// Parse checks and copies a document.
func Parse(data []byte) (Value, error) {
	switch {
	case len(data) > queues.MaxPayloadBytes:
		return Value{}, queues.ErrTooLarge
	case tooDeep(data):
		return Value{}, queues.ErrTooDeep
	case !gjson.ValidBytes(data):
		return Value{}, errInvalid
	}
	return Value{gjson.ParseBytes(data)}, nil
}

// tooDeep runs before the validator, which recurses without a limit.
func tooDeep(data []byte) bool {
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) <= queues.MaxPayloadDepth {
		return false
	}
	depth := 0
	quoted := false
	for i := 0; i < len(data) && depth <= queues.MaxPayloadDepth; i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > queues.MaxPayloadDepth
}

// Exists reports whether there is a value other than null.
func (v Value) Exists() bool { return v.result.Type != gjson.Null }

// Get returns the last member with this name, as PHP's and Go's decoders do, or a list's item by its index.
func (v Value) Get(name string) (found Value) {
	for key, member := range v.Members() {
		if key == name {
			found = member
		}
	}
	return found
}

// Members yields the members of an object or list. The names share the document's memory.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.result.Type != gjson.JSON {
			return
		}
		v.result.ForEach(func(key, member gjson.Result) bool {
			if key.Type == gjson.Number {
				return yield(strconv.Itoa(int(key.Num)), Value{member})
			}
			return yield(key.Str, Value{member})
		})
	}
}

// Items is Members without their names.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		v.Members()(func(_ string, member Value) bool { return yield(member) })
	}
}

// Text gives a scalar as a new string.
func (v Value) Text() (string, bool) {
	switch v.result.Type {
	case gjson.Null, gjson.JSON:
		return "", false
	case gjson.String:
		return strings.Clone(v.result.Str), true
	}
	return strings.Clone(v.result.Raw), true
}

// Bytes is a string's content, or nil.
func (v Value) Bytes() []byte {
	if v.result.Type != gjson.String {
		return nil
	}
	return []byte(v.result.Str)
}

// Raw is the value as it was written, or nil for a missing one.
func (v Value) Raw() []byte {
	if v.result.Raw == "" {
		return nil
	}
	return []byte(v.result.Raw)
}

// Without writes an object less one member. The others keep their order and their spelling.
func (v Value) Without(name string) []byte {
	var kept []string
	v.result.ForEach(func(key, member gjson.Result) bool {
		if key.Str != name {
			kept = append(kept, key.Raw+":"+member.Raw)
		}
		return true
	})
	return []byte("{" + strings.Join(kept, ",") + "}")
}

// Payload is a message that is one JSON document.
type Payload struct {
	Root Value
	Body []byte
}

// Field returns the scalar at a dotted path.
func (p Payload) Field(path string) (string, bool) { return queues.At(p.Root, path).Text() }

// Members names what is at a dotted path.
func (p Payload) Members(path string) []string { return queues.MemberNames(p.Root, path) }

// Fields yields every scalar.
func (p Payload) Fields() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) { queues.Scalars(p.Root, "", yield) }
}

// Command is the document itself.
func (p Payload) Command() []byte { return p.Body }
