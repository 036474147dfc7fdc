package preview

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
)

// A flow's rows are read packed, spread over buckets by their key, and joined a page of buckets at a time.
const buckets = 1024

var (
	// pageSize is how many intentions and messages are unpacked at once.
	pageSize = 5000
	seed     = maphash.MakeSeed()
)

// bucketOf lets the spellings of one key meet.
func bucketOf(key string) uint16 { return uint16(maphash.String(seed, fold(key)) % buckets) }

type bucket struct {
	// reads holds the intentions of the scan for unfinished ones, then those of the search for closed ones.
	reads      [2][]string
	slots      []*slot
	journalled []dossier.ID
}

func (b *bucket) size() int {
	return len(b.reads[0]) + len(b.reads[1]) + len(b.slots) + len(b.journalled)
}

// spread is what a flow's dossiers are made from.
type spread struct {
	buckets [buckets]bucket
	// keyless holds the journal's dossiers that have no key, until a page shows them.
	keyless map[dossier.ID]bool
}

// assembleOpen builds every dossier of a flow that may be open, and the closed ones that the selection asks for.
// The queues were read first: a worker that finished in between then shows in the intention.
func (v *View) assembleOpen(ctx context.Context, flow *Flow, s Selection, visit func(*Case)) error {
	rows, err := v.spread(ctx, flow, s)
	if err != nil {
		return err
	}
	// A message that has no key finds its intention in any bucket.
	limit := pageSize
	if slices.ContainsFunc(flow.Bindings, func(b *Binding) bool { return b.Fields["match"] != "" }) {
		limit = 4 * MaxRows
	}
	for from, to := 0, 0; from < buckets; from = to {
		for size := 0; to < buckets && size < limit; to++ {
			size += rows.buckets[to].size()
		}
		cases, err := v.assemblePage(ctx, flow, rows.buckets[from:to])
		if err != nil {
			return err
		}
		clear(rows.buckets[from:to])
		for _, c := range cases {
			if belongs(c, from, to) {
				delete(rows.keyless, c.ID)
				visit(c)
			}
		}
	}
	last := make([]bucket, 1)
	for id := range rows.keyless {
		last[0].journalled = append(last[0].journalled, id)
	}
	cases, err := v.assemblePage(ctx, flow, last)
	for _, c := range cases {
		if rows.keyless[c.ID] {
			visit(c)
		}
	}
	return err
}

// belongs is false of an intention that a page read only for the sake of its own dossiers.
func belongs(c *Case, from, to int) bool {
	if c.Intention == nil {
		return true
	}
	own := int(bucketOf(c.Intention.Key))
	return own >= from && own < to
}

func (v *View) spread(ctx context.Context, flow *Flow, s Selection) (*spread, error) {
	rows := &spread{keyless: map[dossier.ID]bool{}}
	for known := range v.slots(flow) {
		b := &rows.buckets[known.bucket]
		b.slots = append(b.slots, known)
	}
	if v.once && flow.Records != nil { // a flow with only messages is its rivals' source of references
		v.release(flow)
	}
	if flow.Records != nil {
		for read, scan := range []func(intentions.Visit) error{
			func(visit intentions.Visit) error { return flow.Records.Scan(ctx, intentions.Unfinished, visit) },
			func(visit intentions.Visit) error { return readClosed(ctx, flow, s, visit) },
		} {
			count := 0
			err := scan(func(in *dossier.Intention) {
				count++
				if count <= MaxRows {
					packer := v.phrases.packer()
					b := &rows.buckets[bucketOf(in.Key)]
					packer.intention(in, &dossier.Dossier{})
					b.reads[read] = append(b.reads[read], packer.packed())
				}
			})
			if err != nil {
				return nil, err
			}
			if count > MaxRows {
				return nil, tooMany(flow)
			}
		}
	}
	journalled, err := v.Journal.Unfinished(ctx, flow.Name)
	if err == nil && s.wantsClosed(flow) {
		var closed []dossier.ID
		closed, err = v.Journal.Find(ctx, flow.Name, s.ID)
		journalled = append(journalled, closed...)
	}
	for _, id := range journalled {
		if b := &rows.buckets[bucketOf(id.Key)]; id.Key != "" {
			b.journalled = append(b.journalled, id)
		} else {
			rows.keyless[id] = true
		}
	}
	return rows, v.tolerate(err)
}

func tooMany(flow *Flow) error {
	return fmt.Errorf("flow %s has more than %d dossiers in this selection, which is the limit; narrow it with --since or \"where\"", flow.Name, MaxRows)
}

// readClosed reads the closed intentions that the selection asks for, among others.
func readClosed(ctx context.Context, flow *Flow, s Selection, visit intentions.Visit) error {
	switch {
	case !s.wantsClosed(flow):
		return nil
	case s.ID != "":
		return flow.Records.Find(ctx, s.ID, visit)
	case len(s.Keys) > 0:
		return flow.Records.By(ctx, "key", s.Keys, intentions.All, visit)
	}
	return flow.Records.Scan(ctx, intentions.All, func(in *dossier.Intention) {
		if !in.TouchedAt.Before(s.Since) && (s.Until.IsZero() || !in.TouchedAt.After(s.Until)) {
			visit(in)
		}
	})
}

func (v *View) assemblePage(ctx context.Context, flow *Flow, page []bucket) ([]*Case, error) {
	size := 0
	for _, b := range page {
		size += max(len(b.reads[0])+len(b.reads[1]), len(b.slots), len(b.journalled))
	}
	if size == 0 {
		return nil, nil
	}
	j := v.join(flow, size)
	for read := range page[0].reads {
		j.read++
		for _, b := range page {
			for _, packed := range b.reads[read] {
				in := &dossier.Intention{}
				unpacker := v.phrases.unpacker(packed)
				unpacker.intention(in, &dossier.Dossier{})
				j.take(in)
			}
		}
	}
	keys := make(set, size)
	records := make([]*record, 0, size)
	for _, b := range page {
		for _, id := range b.journalled {
			keys.add(j.at(id).Key)
		}
		for _, known := range b.slots {
			records = append(records, known.unpack(v.phrases))
		}
	}
	if err := j.link(ctx, records, keys); err != nil {
		return nil, err
	}
	return j.finish(ctx, intentions.Succeeded)
}
