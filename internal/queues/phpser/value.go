package phpser

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/queues"
)

// Value is a place in a Document, with references already followed. The zero Value is a missing one.
type Value struct {
	doc   *Document
	index int32
}

// Root is the outermost value of a document that parsed.
func (d *Document) Root() Value { return Value{doc: d} }

// valueAt follows references. One whose slot cannot be counted gives nothing, rather than another value.
func (d *Document) valueAt(index int32) Value {
	for hops := 0; d.nodes[index].kind == 'r' || d.nodes[index].kind == 'R'; hops++ {
		at, _ := slices.BinarySearchFunc(d.references, index, func(r reference, node int32) int {
			return cmp.Compare(r.node, node)
		})
		slot := d.references[at].slot
		if (d.lastCertainSlot > 0 && slot > d.lastCertainSlot) || hops > queues.MaxPayloadDepth {
			return Value{}
		}
		index = d.slots[slot-1]
	}
	return Value{d, index}
}

func (d *Document) raw(s span) []byte { return d.data[s.from:s.to] }

// unescaped undoes addslashes. The result is valid until the next call.
func (d *Document) unescaped(s span) []byte {
	rest := d.raw(s)
	if d.form == Plain {
		return rest
	}
	d.scratch = d.scratch[:0]
	for {
		escape := bytes.IndexByte(rest, '\\')
		if escape < 0 {
			d.scratch = append(d.scratch, rest...)
			return d.scratch
		}
		c := rest[escape+1]
		if c == '0' {
			c = 0
		}
		d.scratch = append(append(d.scratch, rest[:escape]...), c)
		rest = rest[escape+2:]
	}
}

// name is a member's key, less the "\0Class\0" or "\0*\0" of a private or protected property.
func (d *Document) name(member int32) []byte {
	key := d.unescaped(d.nodes[member].key)
	if len(key) > 0 && key[0] == 0 {
		return key[bytes.LastIndexByte(key, 0)+1:]
	}
	return key
}

func (v Value) kind() byte {
	if v.doc == nil {
		return 0
	}
	return v.doc.nodes[v.index].kind
}

// members yields the node of each member of an array or object.
func (v Value) members(yield func(int32) bool) {
	if v.doc == nil {
		return
	}
	nodes := v.doc.nodes
	for member := v.index + 1; member < nodes[v.index].next; member = nodes[member].next {
		if !yield(member) {
			return
		}
	}
}

// member finds the last member with this name, which is the one that PHP would use, or 0.
func (v Value) member(name string) (found int32) {
	// Most keys differ in their last letters, which need no unescaping.
	plain := len(name)
	for plain > 0 && name[plain-1] > '\'' && name[plain-1] != '\\' {
		plain--
	}
	tail := name[plain:]
	for member := range v.members {
		key := v.doc.raw(v.doc.nodes[member].key)
		if len(key) >= len(name) && string(key[len(key)-len(tail):]) == tail && string(v.doc.name(member)) == name {
			found = member
		}
	}
	return found
}

// Exists reports whether there is a value other than null.
func (v Value) Exists() bool { return v.kind() != 0 && v.kind() != 'N' }

// Get returns an array's member or an object's property, whatever its visibility.
func (v Value) Get(name string) Value {
	if member := v.member(name); member > 0 {
		return v.doc.valueAt(member)
	}
	return Value{}
}

// Items yields the members of an array or object.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		v.members(func(member int32) bool { return yield(v.doc.valueAt(member)) })
	}
}

// Members is Items with their names.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for member := range v.members {
			if !yield(string(v.doc.name(member)), v.doc.valueAt(member)) {
				return
			}
		}
	}
}

// Class is an object's class, or "".
func (v Value) Class() string {
	if v.kind() != 'O' && v.kind() != 'C' {
		return ""
	}
	return string(v.doc.unescaped(v.doc.nodes[v.index].text))
}

// Text gives a scalar as a new string, and an enum as the name of its case.
func (v Value) Text() (string, bool) {
	kind := v.kind()
	if strings.IndexByte("siEbd", kind) < 0 {
		return "", false
	}
	text := v.doc.unescaped(v.doc.nodes[v.index].text)
	switch kind {
	case 'E':
		text = text[bytes.LastIndexByte(text, ':')+1:]
	case 'b':
		return strconv.FormatBool(string(text) != "0"), true
	case 'd':
		// With serialize_precision=17, PHP writes 49.9 as 49.899999999999999.
		number, _ := strconv.ParseFloat(string(text), 64)
		return strconv.FormatFloat(number, 'f', -1, 64), true
	}
	return string(text), true
}
