package preview

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// docket holds a selection's dossiers, packed, while the providers are asked about them all.
type docket struct {
	view      *View
	started   time.Time
	entries   []entry
	histories map[dossier.ID]*dossier.History
}

type entry struct {
	packed    string
	firstTry  int64
	reference uint32 // a hash
	flow      uint16 // its place among the view's flows
	marks     mark
}

type mark uint8

const (
	selected mark = 1 << iota
	// chained is on a dossier that has an aggregate, and neighbour on one of those that may be open.
	chained
	neighbour
	askable
)

func (e *entry) has(m mark) bool { return e.marks&m != 0 }

func (d *docket) add(c *Case, isSelected bool) {
	e := entry{packed: d.pack(c), firstTry: c.FirstTry.UnixMicro(), flow: uint16(slices.Index(d.view.Flows, c.Flow)),
		reference: uint32(maphash.String(seed, c.Reference))}
	for i, set := range [...]bool{isSelected, c.Aggregate != "", c.Aggregate != "" && mayBeOpen(c), c.askable()} {
		if set {
			e.marks |= selected << i
		}
	}
	if c.History != nil {
		d.histories[c.ID] = c.History
	}
	d.entries = append(d.entries, e)
}

func (d *docket) pack(c *Case) string {
	packer := d.view.phrases.packer()
	packer.name(&c.ID)
	packer.effect(&c.Dossier, new(c.storedID()))
	packer.rest(&c.Dossier)
	return packer.packed()
}

func (d *docket) unpack(e *entry) *Case {
	c := &Case{Flow: d.view.Flows[e.flow]}
	unpacker := d.view.phrases.unpacker(e.packed)
	unpacker.name(&c.ID)
	unpacker.effect(&c.Dossier, new(string))
	unpacker.rest(&c.Dossier)
	c.ID.Flow = c.Flow.Name
	c.History = d.histories[c.ID]
	return c
}

func (d *docket) question(e *entry) providers.Question {
	var head dossier.Dossier
	var storedID string
	unpacker := d.view.phrases.unpacker(e.packed)
	unpacker.name(&head.ID)
	unpacker.effect(&head, &storedID)
	return d.view.Flows[e.flow].question(&head, storedID)
}

// close ends the adding of a flow, whose entries start at from. It puts them oldest first, and
// marks those that share a reference although they were assembled apart.
func (d *docket) close(flow *Flow, from int) {
	entries := d.entries[from:]
	name := func(e entry) (id dossier.ID) {
		unpacker := d.view.phrases.unpacker(e.packed)
		unpacker.name(&id)
		return id
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.firstTry != b.firstTry {
			return cmp.Compare(a.firstTry, b.firstTry)
		}
		return name(a).Compare(name(b))
	})
	lineUp(entries)
	if flow.Local() {
		return
	}
	repeated := repeatedReferences(entries)
	var suspects []*Case
	var places []*entry
	for i := range entries {
		if repeated[entries[i].reference] {
			suspects = append(suspects, d.unpack(&entries[i]))
			places = append(places, &entries[i])
		}
	}
	markShared(suspects)
	for i, c := range suspects {
		places[i].packed = d.pack(c)
	}
}

// lineUp moves the entries' bytes next to each other, in order. Each later pass would otherwise wait on memory for every dossier.
func lineUp(entries []entry) {
	texts := make([]string, 0, 1000)
	for chunk := range slices.Chunk(entries, cap(texts)) {
		texts = texts[:0]
		for _, e := range chunk {
			texts = append(texts, e.packed)
		}
		line := strings.Join(texts, "")
		for i, text := range texts {
			chunk[i].packed = line[:len(text)]
			line = line[len(text):]
		}
	}
}

func repeatedReferences(entries []entry) map[uint32]bool {
	hashes := make([]uint32, len(entries))
	for i, e := range entries {
		hashes[i] = e.reference
	}
	slices.Sort(hashes)
	repeated := map[uint32]bool{}
	for i := 1; i < len(hashes); i++ {
		if hashes[i] == hashes[i-1] {
			repeated[hashes[i]] = true
		}
	}
	return repeated
}
