// Package phpser reads PHP's serialization format, and can remove one array member from it while
// keeping every other byte. It instantiates nothing, and copies only the text that is asked for.
package phpser

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/reprise/reprise/internal/queues"
)

// Form says how the serialized bytes are stored.
type Form bool

// The forms. In a Slashed document, lengths count the bytes that stripslashes would leave.
const (
	Plain   Form = false
	Slashed Form = true
)

// span is a range of the document's bytes.
type span struct{ from, to int32 }

// node locates one value. The nodes of its members follow it.
type node struct {
	kind      byte // the format's own letter
	key, text span // text is a scalar, an object's class, an array's count or a reference's number
	end       int32
	next      int32 // the first node that is not inside this one
}

// reference is an "r:" or an "R:", with the slot that it names.
type reference struct{ node, slot int32 }

// Document is a flat index of serialized bytes. Its memory is reused by the next Parse.
// It is not safe for concurrent use.
type Document struct {
	data  []byte
	form  Form
	nodes []node
	// slots lists nodes as PHP numbers them, from 1: every value but "R:" takes a slot.
	slots      []int32
	references []reference
	// lastCertainSlot is the last slot whose number is known, or 0 for all.
	// A "C:" body takes an unknown number of slots.
	lastCertainSlot int32
	scratch         []byte
	memos           [memoDepths]memo
}

// Parse checks and indexes data, which must not change while the document is in use.
// Its errors never quote the data.
func (d *Document) Parse(data []byte, form Form) error {
	d.data = data
	d.form = form
	d.lastCertainSlot = 0
	d.nodes = d.nodes[:0]
	d.slots = d.slots[:0]
	d.references = d.references[:0]
	if len(data) > queues.MaxPayloadBytes {
		return queues.ErrTooLarge
	}
	p := parser{Document: d}
	ok := p.value(span{}, 0) && p.at == len(data)
	switch {
	case ok:
		return nil
	case p.tooDeep:
		return queues.ErrTooDeep
	case p.at >= len(data):
		return fmt.Errorf("the serialized PHP is cut short after %d bytes", len(data))
	}
	return fmt.Errorf("the serialized PHP is damaged at byte %d", p.at)
}

type parser struct {
	*Document
	at      int
	tooDeep bool
}

// value indexes the value that comes next. Like all the parser's methods, it returns false for bad input.
func (p *parser) value(key span, depth int) bool {
	if p.at >= len(p.data) {
		return false
	}
	index := int32(len(p.nodes))
	kind := p.data[p.at]
	if kind == 'a' && p.recall(key, depth) {
		return true
	}
	start := p.at
	references := len(p.references)
	p.at++
	p.nodes = append(p.nodes, node{kind: kind, key: key})
	if kind != 'R' {
		p.slots = append(p.slots, index)
	}
	text := span{int32(start), int32(start)}
	ok := kind == 'N' || p.take(':')
	switch kind {
	case 'N':
		ok = p.take(';')
	case 's', 'E':
		ok = ok && p.quoted(&text) && p.take(';')
	case 'i', 'b':
		ok = ok && p.integer(&text) && p.take(';')
	case 'd':
		ok = ok && p.float(&text) && p.take(';')
	case 'r', 'R':
		ok = ok && p.reference(index, &text) && p.take(';')
	case 'a':
		ok = ok && p.members(&text, depth+1)
	case 'O':
		ok = ok && p.quoted(&text) && p.take(':') && p.members(new(span), depth+1)
	case 'C':
		ok = ok && p.quoted(&text) && p.take(':') && p.opaque()
	default:
		return false
	}
	n := &p.nodes[index]
	n.text = text
	n.end = int32(p.at)
	n.next = int32(len(p.nodes))
	// What a reference means depends on what comes before it.
	if ok && kind == 'a' && references == len(p.references) && p.lastCertainSlot == 0 {
		p.remember(start, index, depth)
	}
	return ok
}

// members reads COUNT:{KEY;VALUE…}.
func (p *parser) members(digits *span, depth int) bool {
	if depth > queues.MaxPayloadDepth {
		p.tooDeep = true
		return false
	}
	count, ok := p.number(digits)
	if !ok || !p.take(':') || !p.take('{') {
		return false
	}
	for range count {
		var key span
		if p.take('s') {
			ok = p.take(':') && p.quoted(&key)
		} else {
			ok = p.take('i') && p.take(':') && p.integer(&key)
		}
		if !ok || !p.take(';') || !p.value(key, depth) {
			return false
		}
	}
	return p.take('}')
}

// reference reads the number of a slot, which must come before the reference itself.
func (p *parser) reference(index int32, digits *span) bool {
	slot, ok := p.number(digits)
	p.references = append(p.references, reference{node: index, slot: int32(slot)})
	return ok && slot >= 1 && (p.lastCertainSlot > 0 || (slot <= len(p.slots) && p.slots[slot-1] < index))
}

// opaque skips LENGTH:{BODY}, the body of a Serializable, whose format only its class knows.
func (p *parser) opaque() bool {
	if p.lastCertainSlot == 0 {
		p.lastCertainSlot = int32(len(p.slots))
	}
	size, ok := p.number(new(span))
	return ok && p.take(':') && p.take('{') && p.skip(size) && p.take('}')
}

// quoted reads LENGTH:"TEXT".
func (p *parser) quoted(text *span) bool {
	size, ok := p.number(text)
	if !ok || !p.take(':') || !p.quote() {
		return false
	}
	text.from = int32(p.at)
	ok = p.skip(size)
	text.to = int32(p.at)
	return ok && p.quote()
}

func (p *parser) quote() bool {
	if p.form == Slashed {
		p.take('\\')
	}
	return p.take('"')
}

// skip passes size bytes of text, hopping from one escape to the next.
func (p *parser) skip(size int) bool {
	at := p.at
	end := p.at + size
	for p.form == Slashed && at < end && end <= len(p.data) {
		escape := bytes.IndexByte(p.data[at:end], '\\')
		if escape < 0 {
			break
		}
		at += escape + 2
		end++
	}
	p.at = min(end, len(p.data))
	return end <= len(p.data)
}

// take passes the next byte if it is c.
func (p *parser) take(c byte) bool {
	if p.at < len(p.data) && p.data[p.at] == c {
		p.at++
		return true
	}
	return false
}

// number reads a length, a count or a slot. None can be larger than the document.
func (p *parser) number(digits *span) (int, bool) {
	n := 0
	at := p.at
	for ; at < len(p.data) && p.data[at]-'0' <= 9 && n <= queues.MaxPayloadBytes; at++ {
		n = n*10 + int(p.data[at]-'0')
	}
	*digits = span{int32(p.at), int32(at)}
	p.at = at
	return n, digits.to > digits.from && n <= queues.MaxPayloadBytes
}

func (p *parser) integer(text *span) bool {
	text.from = int32(p.at)
	p.take('-')
	first := p.at
	for p.at < len(p.data) && p.data[p.at]-'0' <= 9 {
		p.at++
	}
	text.to = int32(p.at)
	return p.at > first
}

func (p *parser) float(text *span) bool {
	size := max(bytes.IndexByte(p.data[p.at:], ';'), 0)
	*text = span{int32(p.at), int32(p.at + size)}
	_, err := strconv.ParseFloat(string(p.raw(*text)), 64)
	p.at += size
	return err == nil
}
