package preview

import (
	"hash/maphash"
	"slices"

	"github.com/reprise/reprise/internal/preview/join"
)

// nameIndex finds the ids of a queue's rows by a name that they have or once had, however it is spelt.
//
// A map from names to lists would take more memory than the rows themselves. So it keeps only a hash of each name,
// and chains the entries that share one. It may therefore give an id too many, but never one too few.
type nameIndex struct {
	seed maphash.Seed
	// newest gives, for the hash of a name, its latest entry.
	newest map[uint32]indexMark
	// entries[0] is unused, so that the mark 0 ends a chain.
	entries []indexEntry
}

// indexMark is a place in the index. Later entries have higher marks.
type indexMark int32

type indexEntry struct {
	id       string
	previous indexMark
}

func newNameIndex(rows int) *nameIndex {
	const usualNames = 3 // a key, a reference and the row's own name
	return &nameIndex{
		seed:    maphash.MakeSeed(),
		newest:  make(map[uint32]indexMark, usualNames*rows),
		entries: make([]indexEntry, 1, 1+usualNames*rows),
	}
}

func (x *nameIndex) hash(name string) uint32 { return uint32(maphash.String(x.seed, join.Fold(name))) }

func (x *nameIndex) add(id string, names ...string) {
	for _, name := range names {
		if name == "" {
			continue
		}
		hash := x.hash(name)
		x.entries = append(x.entries, indexEntry{id: id, previous: x.newest[hash]})
		x.newest[hash] = x.mark()
	}
}

// mark is the place of the latest entry.
func (x *nameIndex) mark() indexMark { return indexMark(len(x.entries) - 1) }

// appendAfter appends the ids that got a name after a mark.
func (x *nameIndex) appendAfter(ids []string, name string, mark indexMark) []string {
	for at := x.newest[x.hash(name)]; at > mark; at = x.entries[at].previous {
		ids = append(ids, x.entries[at].id)
	}
	return ids
}

// find lists, once each, the ids that have any of these names.
func (x *nameIndex) find(sets ...join.Names) []string {
	var ids []string
	for _, names := range sets {
		for name := range names {
			ids = x.appendAfter(ids, name, 0)
		}
	}
	return distinct(ids)
}

func distinct(ids []string) []string {
	slices.Sort(ids)
	return slices.Compact(ids)
}
