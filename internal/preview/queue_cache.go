package preview

import (
	"cmp"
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
	// live holds those of rows that are not failed.
	live map[string]*cachedRow
	// names is built at the first need.
	names *nameIndex
	// judgedUpTo says, for an aggregate, how much of names has been judged with it.
	judgedUpTo map[flowAggregate]indexMark
	// listings counts the times that the queue's ids were listed.
	listings uint32
	tail     queueTail
}

type cachedRow struct {
	// message holds only the id and the type, for a row of no flow.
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
	q.store(row.ID, fresh)
	isUnchanged := known != nil && known.message == fresh.message && fresh.nextItem == nil
	if q.names != nil && binding != nil && !isUnchanged {
		for _, m := range messages {
			q.names.add(row.ID, namesOf(m)...)
		}
	}
	return nil
}

// store files a row, new or moved, under its id.
func (q *queueCache) store(id string, row *cachedRow) {
	q.rows[id] = row
	if row.failed() {
		delete(q.live, id)
		q.tail.note(id)
	} else {
		q.live[id] = row
	}
}

func (q *queueCache) remove(id string) {
	delete(q.rows, id)
	delete(q.live, id)
}

// namesOf lists what a message can be found by.
func namesOf(m *join.Message) []string {
	return []string{m.Key, m.Match, m.Reference, m.Aggregate, m.Row()}
}

func (q *queueCache) index() *nameIndex {
	if q.names != nil {
		return q.names
	}
	q.names = newNameIndex(len(q.rows))
	for id, known := range q.rows {
		for item := range known.items {
			if item.binding != nil {
				q.names.add(id, namesOf(item.unpack(q.codec))...)
			}
		}
	}
	return q.names
}

// messages unpacks the items of some rows that are a binding's. A row that is gone has none.
func (q *queueCache) messages(binding *Binding, ids []string) []*join.Message {
	var messages []*join.Message
	for _, id := range ids {
		for item := range q.rows[id].items {
			if item.binding == binding {
				messages = append(messages, item.unpack(q.codec))
			}
		}
	}
	return messages
}
