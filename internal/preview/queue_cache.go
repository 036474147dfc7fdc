package preview

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/clock"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview/join"
	"github.com/reprise/reprise/internal/preview/packed"
	"github.com/reprise/reprise/internal/queues"
)

// loadSize is how many rows of a queue one query reads by their ids.
const loadSize = 1000

// queueCache is what a view knows of one queue: every row, without its payload.
type queueCache struct {
	reader   queues.Reader
	bindings []*Binding
	codec    *packed.Codec
	clock    clock.Clock
	rows     map[string]*cachedRow
	// byName finds rows by each of their names, folded. It is built at the first need, and keeps rows that are gone.
	byName map[string][]*cachedRow
	// listings counts the times that the queue's ids were listed.
	listings uint32
}

type cachedRow struct {
	// message is "" once the row is gone. For a row of no flow, it holds only the id and the type.
	message packed.Message
	binding *Binding // nil for a row of no flow
	// nextItem is the same row as the message of its next key, when it carries several.
	nextItem *cachedRow
	listing  uint32 // the last listing that showed the row
	bucket   uint16
	place    dossier.Place
}

// items yields the row once for each key that it carries, and a nil row never.
func (r *cachedRow) items(yield func(*cachedRow) bool) {
	for item := r; item != nil; item = item.nextItem {
		if !yield(item) {
			return
		}
	}
}

func (r *cachedRow) failed() bool { return r.place == dossier.InFailureQueue }

func (r *cachedRow) unpack(codec *packed.Codec) *join.Message {
	m := codec.UnpackMessage(r.message)
	m.Place = r.place
	return m
}

// put adds a row, or replaces the one that has its id. It may change the row's place: see endDeadHold.
func (q *queueCache) put(row *queues.Row) error {
	if len(q.rows) >= join.MaxRows {
		return fmt.Errorf("it holds more than %d messages, which is the limit; move older ones to another table", join.MaxRows)
	}
	var messages []*join.Message
	binding := route(q.bindings, row)
	if binding != nil {
		binding.endDeadHold(row, q.clock.Now())
		messages = binding.read(row)
		for _, m := range messages {
			m.FarAhead = !row.RunsAt.IsZero() && row.RunsAt.Sub(q.clock.Now()) > binding.Flow.Policy.ConvergeWithin
		}
	} else {
		messages = []*join.Message{{Message: dossier.Message{ID: row.ID, Type: cmp.Or(row.Type, "(no type)")}}}
	}
	var fresh *cachedRow
	for _, m := range slices.Backward(messages) {
		fresh = &cachedRow{
			message:  q.codec.PackMessage(m),
			binding:  binding,
			nextItem: fresh,
			listing:  q.listings,
			bucket:   bucketOf(m.Key),
			place:    row.Place,
		}
	}
	known := q.rows[row.ID]
	if known != nil && known.message == fresh.message && fresh.nextItem == nil {
		*known = *fresh
		return nil
	}
	q.remove(row.ID)
	q.rows[row.ID] = fresh
	if q.byName != nil {
		for i, item := range slices.Collect(fresh.items) {
			q.index(item, messages[i])
		}
	}
	return nil
}

func (q *queueCache) remove(id string) {
	for item := range q.rows[id].items {
		item.message = ""
	}
	delete(q.rows, id)
}

// named lists the rows that have this key, match, reference, aggregate or row name, however it is spelt.
// Some may be gone.
func (q *queueCache) named(name string) []*cachedRow {
	if q.byName == nil {
		q.byName = make(map[string][]*cachedRow, 3*len(q.rows))
		for _, known := range q.rows {
			for item := range known.items {
				q.index(item, item.unpack(q.codec))
			}
		}
	}
	return q.byName[join.Fold(name)]
}

func (q *queueCache) index(row *cachedRow, m *join.Message) {
	if row.binding == nil {
		return
	}
	for _, name := range [...]string{m.Key, m.Match, m.Reference, m.Aggregate, m.Row()} {
		name = join.Fold(name)
		if name != "" {
			q.byName[name] = append(q.byName[name], row)
		}
	}
}

// extent is how much of a queue is brought up to date.
type extent uint8

const (
	allRows extent = iota
	liveRows
)

// update lists the queue and reads only the rows that are new, or have moved in or out of failure.
// A row under a dead hold is listed as held, so it is read every time, and a new hold on it is seen.
func (q *queueCache) update(ctx context.Context, which extent) error {
	// A row that vanishes between the listing and the reading may have come back under another id.
	for range 3 {
		unread, err := q.list(ctx, which)
		if err != nil {
			return err
		}
		missing := len(unread)
		for chunk := range slices.Chunk(unread, loadSize) {
			err := q.reader.Load(ctx, chunk, func(row *queues.Row, _ queues.Original) error {
				missing--
				return q.put(row)
			})
			if err != nil {
				return err
			}
		}
		if missing <= 0 {
			break
		}
	}
	return nil
}

// list drops the rows that have left the queue, and returns the ids of those that have to be read.
func (q *queueCache) list(ctx context.Context, which extent) (unread []string, err error) {
	q.listings++
	list := q.reader.List
	if which == liveRows {
		list = q.reader.ListLive
	}
	err = list(ctx, func(ref queues.Ref) {
		known := q.rows[ref.ID]
		if known == nil || known.failed() != (ref.Place == dossier.InFailureQueue) {
			unread = append(unread, ref.ID)
			return
		}
		for item := range known.items {
			item.place = ref.Place
		}
		known.listing = q.listings
	})
	if err != nil {
		return nil, err
	}
	for id, known := range q.rows {
		wasLookedFor := which == allRows || !known.failed()
		if wasLookedFor && known.listing != q.listings {
			q.remove(id)
		}
	}
	return unread, nil
}
