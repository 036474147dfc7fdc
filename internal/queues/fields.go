package queues

import (
	"errors"
	"iter"
	"strings"
)

// The reasons that every format gives for a payload past the limits.
var (
	ErrTooLarge = errors.New("the payload is larger than 16 MiB")
	ErrTooDeep  = errors.New("the payload is nested deeper than 200 levels")
)

// MaxFields bounds the values that Scalars visits. Through references, a small payload can hold very many paths.
const MaxFields = 10_000

// Node is a value inside a payload, in any format. The zero value is a missing one.
type Node[V any] interface {
	// Exists is false for a missing or null value.
	Exists() bool
	Get(name string) V
	Items() iter.Seq[V]
	Members() iter.Seq2[string, V]
	// Text is a scalar, as a new string.
	Text() (string, bool)
}

// At follows a dotted path. A name may itself hold dots; no other character is special.
func At[V Node[V]](v V, path string) V {
	for i := range len(path) {
		if path[i] != '.' {
			continue
		}
		if inner := v.Get(path[:i]); inner.Exists() {
			if found := At(inner, path[i+1:]); found.Exists() {
				return found
			}
		}
	}
	return v.Get(path)
}

// MemberNames is Payload.Members for a value.
func MemberNames[V Node[V]](v V, path string) []string {
	if path != "" {
		v = At(v, path)
	}
	var names []string
	for name := range v.Members() {
		names = append(names, strings.Clone(name))
	}
	return names
}

// TextOf is a member's text, or "".
func TextOf[V Node[V]](v V, name string) string {
	text, _ := v.Get(name).Text()
	return text
}

// Last is the last member of a list.
func Last[V Node[V]](list V) (last V) {
	for item := range list.Items() {
		last = item
	}
	return last
}

// Scalars yields the scalars inside v, shallowest first. Each path starts with prefix.
// It returns false when yield has asked to stop.
func Scalars[V Node[V]](v V, prefix string, yield func(path, text string) bool) bool {
	type branch struct {
		prefix string
		value  V
	}
	const maxPathBytes = 500 // also ends a cycle
	pending := []branch{{prefix, v}}
	visited := 0
	for ; len(pending) > 0; pending = pending[1:] {
		for name, member := range pending[0].value.Members() {
			visited++
			if visited > MaxFields {
				return true
			}
			if len(pending[0].prefix)+len(name) > maxPathBytes {
				continue
			}
			path := pending[0].prefix + name
			text, isScalar := member.Text()
			if !isScalar {
				pending = append(pending, branch{path + ".", member})
			} else if !yield(path, text) {
				return false
			}
		}
	}
	return true
}

// Causes joins an error and those that caused it, outermost first, into one of Row.Errors' texts.
func Causes(chain []string) string { return strings.Join(chain, "; caused by ") }
