package preview

import (
	"context"
	"hash/maphash"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview/join"
	"github.com/reprise/reprise/internal/preview/packed"
)

// The first look reads a flow's rows packed, and sorts them into buckets by a hash of their key, so that the rows
// of one dossier meet. It then unpacks and joins one page of buckets at a time, which bounds its memory.

const bucketCount = 1024

var (
	// pageSize is how many intentions and messages are unpacked at once.
	pageSize   = 5000
	bucketSeed = maphash.MakeSeed()
)

// bucketOf is the same for all spellings of a key.
func bucketOf(key string) uint16 {
	return uint16(maphash.String(bucketSeed, join.Fold(key)) % bucketCount)
}

// The two reads of intentions, which may overlap.
const (
	unfinishedRead = iota
	closedRead
	readCount
)

type bucket struct {
	intentions [readCount][]packed.Intention
	messages   []*cachedRow
	journalled []dossier.ID
}

func (b *bucket) intentionCount() int {
	return len(b.intentions[unfinishedRead]) + len(b.intentions[closedRead])
}

// flowRows is what a flow's dossiers are made from.
type flowRows struct {
	buckets [bucketCount]bucket
	// keyless holds the journal's dossiers that have no key, until a page shows them.
	keyless map[dossier.ID]bool
}

// pageEnd returns the end of the page that starts at a bucket and holds about limit rows.
func (r *flowRows) pageEnd(start, limit int) int {
	end := start
	for size := 0; end < bucketCount && size < limit; end++ {
		b := &r.buckets[end]
		size += b.intentionCount() + len(b.messages) + len(b.journalled)
	}
	return end
}

// assembleFlow visits every dossier of a flow that may be open, and the closed ones that the selection asks for.
// The queues must have been read first: a worker that finished in between then shows in the intention.
func (l firstLook) assembleFlow(ctx context.Context, flow *Flow, visit func(*Case)) error {
	rows, err := l.readRows(ctx, flow)
	if err != nil {
		return err
	}
	limit := pageSize
	if slices.ContainsFunc(flow.Bindings, func(b *Binding) bool { return b.Fields["match"] != "" }) {
		limit = 4 * join.MaxRows // a message that has no key finds its intention in any bucket
	}
	for start := 0; start < bucketCount; {
		end := rows.pageEnd(start, limit)
		cases, err := l.assemblePage(ctx, flow, rows.buckets[start:end])
		if err != nil {
			return err
		}
		clear(rows.buckets[start:end])
		for _, c := range cases {
			if onPage(c, start, end) {
				delete(rows.keyless, c.ID)
				visit(c)
			}
		}
		start = end
	}
	var left bucket
	for id := range rows.keyless {
		left.journalled = append(left.journalled, id)
	}
	cases, err := l.assemblePage(ctx, flow, []bucket{left})
	for _, c := range cases {
		if rows.keyless[c.ID] {
			visit(c)
		}
	}
	return err
}

// onPage is false of a dossier that a page read only for the sake of its own dossiers.
func onPage(c *Case, start, end int) bool {
	key := c.Key
	if c.Intention != nil {
		key = c.Intention.Key
	} else if key == "" {
		return true
	}
	own := int(bucketOf(key))
	return own >= start && own < end
}

func (l firstLook) readRows(ctx context.Context, flow *Flow) (*flowRows, error) {
	rows := &flowRows{keyless: map[dossier.ID]bool{}}
	for row := range l.queues.rowsOf(flow) {
		b := &rows.buckets[row.bucket]
		b.messages = append(b.messages, row)
	}
	if flow.Records != nil {
		// Some messages are searched again: by other flows, for their references or rows, or for an aggregate's scopes.
		if l.last && len(l.sameSource(flow)) == 0 && flow.Ordering.Applied == "" {
			l.queues.drop(flow)
		}
		for read := range readCount {
			if err := l.addIntentions(ctx, flow, read, rows); err != nil {
				return nil, err
			}
		}
	}
	return rows, l.addJournalled(ctx, flow, rows)
}

func (l firstLook) addIntentions(ctx context.Context, flow *Flow, read int, rows *flowRows) error {
	count := 0
	add := func(in *dossier.Intention) {
		count++
		if count <= join.MaxRows {
			b := &rows.buckets[bucketOf(in.Key)]
			b.intentions[read] = append(b.intentions[read], l.codec.PackIntention(in))
		}
	}
	var err error
	if read == unfinishedRead {
		err = flow.Records.Scan(ctx, intentions.Unfinished, add)
	} else {
		err = readClosed(ctx, flow, l.selection, add)
	}
	if err == nil && count > join.MaxRows {
		return join.TooMany(flow.Name)
	}
	return err
}

// readClosed reads the closed intentions that the selection asks for, among others.
func readClosed(ctx context.Context, flow *Flow, s Selection, visit intentions.Visit) error {
	switch {
	case !s.wantsClosed(flow) && flow.Intentions.Abandoned != "" && len(s.Keys) > 0:
		return flow.Records.By(ctx, "key", s.Keys, intentions.Finished, visit) // to name a checkout selects it
	case !s.wantsClosed(flow):
		return nil
	case s.ID != "":
		return flow.Records.Find(ctx, s.ID, visit)
	case len(s.Keys) > 0:
		return flow.Records.By(ctx, "key", s.Keys, intentions.All, visit)
	}
	return flow.Records.Scan(ctx, intentions.All, func(in *dossier.Intention) {
		if s.takesDate(in.TouchedAt) {
			visit(in)
		}
	})
}

// addJournalled adds the dossiers that the journal keeps open or watches, and its closed ones that the selection asks for.
func (l firstLook) addJournalled(ctx context.Context, flow *Flow, rows *flowRows) error {
	ids, err := l.journalled(ctx, flow, l.selection)
	for _, id := range ids {
		if id.Key == "" {
			rows.keyless[id] = true
			continue
		}
		b := &rows.buckets[bucketOf(id.Key)]
		b.journalled = append(b.journalled, id)
	}
	return err
}

func (l firstLook) assemblePage(ctx context.Context, flow *Flow, page []bucket) ([]*Case, error) {
	size := 0
	for _, b := range page {
		size += max(b.intentionCount(), len(b.messages), len(b.journalled))
	}
	if size == 0 {
		return nil, nil
	}
	joined := flow.newJoin(size)
	for read := range readCount {
		joined.AddRead(func(yield func(*dossier.Intention) bool) {
			for _, b := range page {
				for _, in := range b.intentions[read] {
					if !yield(l.codec.UnpackIntention(in)) {
						return
					}
				}
			}
		})
	}
	if err := readRepeatedKeys(ctx, flow, joined); err != nil {
		return nil, err
	}
	journalledKeys := join.Names{}
	messages := make([]*join.Message, 0, size)
	for _, b := range page {
		for _, id := range b.journalled {
			joined.Include(id)
			journalledKeys.Add(id.Key)
		}
		for _, row := range b.messages {
			messages = append(messages, l.queues.unpack(row))
		}
	}
	if err := joined.AddMessages(ctx, messages, journalledKeys); err != nil {
		return nil, err
	}
	// Unfinished users of a reference are on other pages, and meet in the batch.
	return l.assemble(ctx, flow, joined, intentions.Finished)
}

// readRepeatedKeys reads the closed rows that have the key of an open one: a duplicate, or a row of another scope.
func readRepeatedKeys(ctx context.Context, flow *Flow, joined *join.Join) error {
	if flow.Records == nil {
		return nil
	}
	unique, err := flow.Records.KeysAreUnique(ctx)
	if err != nil || unique {
		return err
	}
	return joined.ReadKeys(ctx, joined.Keys())
}
