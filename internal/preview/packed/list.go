package packed

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
)

// List is a list of packed dossiers. Each has a note of the caller's, which should be small.
// A dossier's answer is not kept.
type List[Note any] struct {
	codec *Codec
	seed  maphash.Seed
	items []item[Note]
	// histories and siblings are kept as they are, since few dossiers have them.
	histories map[dossier.ID]*dossier.History
	siblings  map[dossier.ID]*dossier.Siblings
}

type item[Note any] struct {
	packed        string
	firstTry      int64
	referenceHash uint32
	note          Note
}

// NewList returns an empty list.
func NewList[Note any](codec *Codec) *List[Note] {
	return &List[Note]{
		codec:     codec,
		seed:      maphash.MakeSeed(),
		histories: map[dossier.ID]*dossier.History{},
		siblings:  map[dossier.ID]*dossier.Siblings{},
	}
}

// Len counts the dossiers.
func (l *List[Note]) Len() int { return len(l.items) }

// Append adds a dossier at the end.
func (l *List[Note]) Append(d *dossier.Dossier, note Note) {
	l.items = append(l.items, item[Note]{note: note})
	l.Set(len(l.items)-1, d)
}

// Set replaces dossier i, and keeps its note.
func (l *List[Note]) Set(i int, d *dossier.Dossier) {
	externalID := d.ExternalID()
	packer := l.codec.packer()
	packer.id(&d.ID)
	packer.head(d, &externalID)
	packer.rest(d)
	l.items[i].packed = packer.finish()
	l.items[i].firstTry = d.FirstTry.UnixMicro()
	l.items[i].referenceHash = uint32(maphash.String(l.seed, d.Reference))
	if d.History != nil {
		l.histories[d.ID] = d.History
	}
	if d.Siblings != nil {
		l.siblings[d.ID] = d.Siblings
	}
}

// Note returns the note of dossier i.
func (l *List[Note]) Note(i int) Note { return l.items[i].note }

// Unpack fills an empty dossier with dossier i.
func (l *List[Note]) Unpack(i int, d *dossier.Dossier) {
	unpacker := l.codec.unpacker(l.items[i].packed)
	unpacker.id(&d.ID)
	unpacker.head(d, new(string))
	unpacker.rest(d)
	d.History = l.histories[d.ID]
	d.Siblings = l.siblings[d.ID]
}

// UnpackHead is a quicker Unpack that leaves out the intention and the messages.
// It returns the external id that the intention stores.
func (l *List[Note]) UnpackHead(i int, d *dossier.Dossier) (externalID string) {
	unpacker := l.codec.unpacker(l.items[i].packed)
	unpacker.id(&d.ID)
	unpacker.head(d, &externalID)
	d.History = l.histories[d.ID]
	d.Siblings = l.siblings[d.ID]
	return externalID
}

// Keep drops the dossiers for which keep is false.
func (l *List[Note]) Keep(keep func(i int) bool) {
	kept := 0
	for i := range l.items {
		if keep(i) {
			l.items[kept] = l.items[i]
			kept++
		}
	}
	clear(l.items[kept:])
	l.items = l.items[:kept]
}

// SortFrom puts the dossiers from start onwards in the order of their first try, then of their id.
func (l *List[Note]) SortFrom(start int) {
	items := l.items[start:]
	slices.SortFunc(items, func(a, b item[Note]) int {
		if a.firstTry != b.firstTry {
			return cmp.Compare(a.firstTry, b.firstTry)
		}
		return l.id(a).Compare(l.id(b))
	})
	makeContiguous(items)
}

func (l *List[Note]) id(it item[Note]) dossier.ID {
	var id dossier.ID
	unpacker := l.codec.unpacker(it.packed)
	unpacker.id(&id)
	return id
}

// makeContiguous moves the items' bytes next to each other, in order.
// Each later pass would otherwise miss the processor's cache at every dossier.
func makeContiguous[Note any](items []item[Note]) {
	texts := make([]string, 0, 1000)
	for chunk := range slices.Chunk(items, cap(texts)) {
		texts = texts[:0]
		for _, it := range chunk {
			texts = append(texts, it.packed)
		}
		joined := strings.Join(texts, "")
		for i, text := range texts {
			chunk[i].packed = joined[:len(text)]
			joined = joined[len(text):]
		}
	}
}

// RepeatedReferences lists the dossiers from start onwards whose reference another of them has too.
// It compares hashes, so it may list a few more.
func (l *List[Note]) RepeatedReferences(start int) []int {
	hashes := make([]uint32, 0, len(l.items)-start)
	for _, it := range l.items[start:] {
		hashes = append(hashes, it.referenceHash)
	}
	slices.Sort(hashes)
	twice := map[uint32]bool{}
	for i := 1; i < len(hashes); i++ {
		if hashes[i] == hashes[i-1] {
			twice[hashes[i]] = true
		}
	}
	var places []int
	for i := start; i < len(l.items); i++ {
		if twice[l.items[i].referenceHash] {
			places = append(places, i)
		}
	}
	return places
}
