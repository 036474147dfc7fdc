package lookalike

import (
	"hash/maphash"
	"slices"
)

// nearIndex narrows down the objects whose text may be near a reference, so that a hundred thousand references
// need not be compared with each object. It works on hashes of spellings: one that collides only costs a comparison.
type nearIndex struct {
	inLabels bool
	seed     maphash.Seed
	// wanted says what each spelling is to the references.
	wanted map[uint32]role
	// lengths lists the lengths of the references' spellings, for a search within labels.
	lengths []int
	objects map[nearKey][]*held
	words   words
}

// role says whether a spelling is that of a whole reference, of some of its words, or both.
type role uint8

const (
	wholeReference role = 1 << iota
	partOfReference
)

// nearKey files an object: its text holds a whole reference, or is all of it a part of one.
type nearKey struct {
	spelling uint32
	role     role
}

func newNearIndex(rules Rules) nearIndex {
	return nearIndex{
		inLabels: rules.InLabels,
		seed:     maphash.MakeSeed(),
		wanted:   map[uint32]role{},
		objects:  map[nearKey][]*held{},
	}
}

func (n *nearIndex) hash(spelling []byte) uint32 { return uint32(maphash.Bytes(n.seed, spelling)) }

func (n *nearIndex) want(reference string) {
	n.words.read(reference)
	for spelling := range n.words.whole() {
		n.wanted[n.hash(spelling)] |= wholeReference
		if n.inLabels && !slices.Contains(n.lengths, len(spelling)) {
			n.lengths = append(n.lengths, len(spelling))
		}
	}
	for spelling := range n.words.runs() {
		n.wanted[n.hash(spelling)] |= partOfReference
	}
}

// keysOf lists the keys under which wanted references will look for a text.
func (n *nearIndex) keysOf(text string) []nearKey {
	var keys []nearKey
	try := func(spelling []byte, as role) {
		key := nearKey{spelling: n.hash(spelling), role: as}
		if n.wanted[key.spelling]&as != 0 && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	n.words.read(text)
	for spelling := range n.words.runs() {
		try(spelling, wholeReference)
	}
	for spelling := range n.words.whole() {
		try(spelling, partOfReference)
		for _, length := range n.lengths {
			for start := 0; start+length <= len(spelling); start++ {
				try(spelling[start:start+length], wholeReference)
			}
		}
	}
	return keys
}

func (n *nearIndex) add(o *held, keys []nearKey) {
	for _, key := range keys {
		n.objects[key] = append(n.objects[key], o)
	}
}

// find visits the objects that may be near a reference, until visit returns false. It reports whether it finished.
func (n *nearIndex) find(reference string, visit func(*held) bool) bool {
	if len(n.objects) == 0 {
		return true
	}
	var found []*held
	n.words.read(reference)
	for spelling := range n.words.whole() {
		found = append(found, n.objects[nearKey{spelling: n.hash(spelling), role: wholeReference}]...)
	}
	for spelling := range n.words.runs() {
		found = append(found, n.objects[nearKey{spelling: n.hash(spelling), role: partOfReference}]...)
	}
	return visitAll(found, visit)
}

func visitAll(objects []*held, visit func(*held) bool) bool {
	for _, o := range objects {
		if !visit(o) {
			return false
		}
	}
	return true
}
