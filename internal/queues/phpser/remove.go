package phpser

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strconv"
)

var (
	errNoMember = errors.New("the array has no such member")
	errShared   = errors.New("another value refers to it")
	errOpaque   = errors.New("a Serializable object hides references that would need renumbering")

	hiddenReference = regexp.MustCompile(`[rR]:\d+;`)
)

// removal is a member to drop, and the slots from first to last that go with it.
type removal struct{ member, first, last int32 }

// CanRemove returns the error that Without would, at almost no cost.
func (v Value) CanRemove(key string) error {
	_, err := v.plan(key)
	return err
}

// plan finds the member, and checks that no reference would break without it.
func (v Value) plan(key string) (removal, error) {
	d := v.doc
	member := v.member(key)
	if v.kind() != 'a' || member == 0 {
		return removal{}, errNoMember
	}
	before, _ := slices.BinarySearch(d.slots, member)
	through, _ := slices.BinarySearch(d.slots, d.nodes[member].next)
	r := removal{member: member, first: int32(before) + 1, last: int32(through)}
	for _, ref := range d.references {
		switch {
		case ref.node < d.nodes[member].next || ref.slot < r.first:
			// The removal does not move what this reference names.
		case d.lastCertainSlot > 0 && d.lastCertainSlot <= r.last:
			return r, errOpaque
		case ref.slot <= r.last:
			return r, errShared
		}
	}
	if d.lastCertainSlot == 0 {
		return r, nil
	}
	// A Serializable that calls serialize() numbers its references along with the whole document's.
	for _, n := range d.nodes[d.nodes[member].next:] {
		if n.kind == 'C' && hiddenReference.Match(d.data[n.text.to:n.end]) {
			return r, errOpaque
		}
	}
	return r, nil
}

// Without returns the whole document, in its own form, less one member of the array v. The array's
// count and the later references change; no other byte does. It refuses when it cannot be sure
// that each reference will still name the same value.
func (v Value) Without(key string) ([]byte, error) {
	r, err := v.plan(key)
	if err != nil {
		return nil, err
	}
	d := v.doc
	gone := v.doc.nodes[r.member]
	count := int32(0)
	for range v.members {
		count++
	}
	out := make([]byte, 0, len(d.data))
	copied := int32(0)
	cut := func(s span) {
		out = append(out, d.data[copied:s.from]...)
		copied = s.to
	}
	renumber := func(s span, n int32) {
		cut(s)
		out = strconv.AppendInt(out, int64(n), 10)
	}
	renumber(d.nodes[v.index].text, count-1)
	// Only digits and punctuation lie between a key's letter and its text.
	cut(span{int32(bytes.LastIndexAny(d.data[:gone.key.from], "si")), gone.end})
	for _, ref := range d.references {
		if ref.node >= gone.next && ref.slot > r.last {
			renumber(d.nodes[ref.node].text, ref.slot-(r.last-r.first+1))
		}
	}
	return append(out, d.data[copied:]...), nil
}
