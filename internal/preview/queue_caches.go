package preview

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/preview/join"
	"github.com/reprise/reprise/internal/preview/packed"
	"github.com/reprise/reprise/internal/queues"
)

// queueCaches holds a cache for each queue that a view has read, and gives out their rows by flow.
type queueCaches struct {
	sources    *Sources
	codec      *packed.Codec
	byReader   map[queues.Reader]*queueCache
	kitChecked bool
}

func newQueueCaches(sources *Sources, codec *packed.Codec) *queueCaches {
	return &queueCaches{sources: sources, codec: codec, byReader: map[queues.Reader]*queueCache{}}
}

// update brings the flows' queues up to date: by one scan the first time, by what is new afterwards.
func (q *queueCaches) update(ctx context.Context, flows []*Flow, list listFunc) error {
	if err := q.checkKit(ctx); err != nil {
		return err
	}
	done := map[queues.Reader]bool{}
	for _, flow := range flows {
		for _, binding := range flow.Bindings {
			if done[binding.Reader] {
				continue
			}
			done[binding.Reader] = true
			if err := q.updateOne(ctx, binding.Reader, list); err != nil {
				return fmt.Errorf("reading queue %s: %w", binding.Name, err)
			}
		}
	}
	return nil
}

// checkKit refuses a kit from a later release, whose rows could be misread. A missing one is
// reported by the read that needs it.
func (q *queueCaches) checkKit(ctx context.Context) error {
	if !q.sources.UsesKit || q.kitChecked {
		return nil
	}
	if err := kit.Check(ctx, q.sources.DB); errors.Is(err, kit.ErrTooNew) {
		return err
	}
	q.kitChecked = true
	return nil
}

func (q *queueCaches) updateOne(ctx context.Context, reader queues.Reader, list listFunc) error {
	if cache := q.byReader[reader]; cache != nil {
		return cache.update(ctx, list)
	}
	cache := &queueCache{
		reader:     reader,
		codec:      q.codec,
		clock:      q.sources.Clock,
		rows:       map[string]*cachedRow{},
		live:       map[string]*cachedRow{},
		judgedUpTo: map[flowAggregate]indexMark{},
		tail:       queueTail{wholeAt: q.sources.Clock.Now()},
	}
	for _, binding := range q.sources.bindings() {
		if binding.Reader == reader {
			cache.bindings = append(cache.bindings, binding)
		}
	}
	if err := reader.Scan(ctx, cache.put); err != nil {
		return err
	}
	q.byReader[reader] = cache
	return nil
}

func (q *queueCaches) unpack(row *cachedRow) *join.Message { return row.unpack(q.codec) }

// has reports whether all the queues of a flow could be read.
func (q *queueCaches) has(flow *Flow) bool {
	return !slices.ContainsFunc(flow.Bindings, func(b *Binding) bool { return q.byReader[b.Reader] == nil })
}

// rowsOf yields the flow's failed and live messages, in no order.
func (q *queueCaches) rowsOf(flow *Flow) iter.Seq[*cachedRow] {
	return q.itemsOf(flow, func(cache *queueCache) map[string]*cachedRow { return cache.rows })
}

// liveRowsOf is rowsOf less the failed messages.
func (q *queueCaches) liveRowsOf(flow *Flow) iter.Seq[*cachedRow] {
	return q.itemsOf(flow, func(cache *queueCache) map[string]*cachedRow { return cache.live })
}

func (q *queueCaches) itemsOf(flow *Flow, rowsIn func(*queueCache) map[string]*cachedRow) iter.Seq[*cachedRow] {
	return func(yield func(*cachedRow) bool) {
		for _, binding := range flow.Bindings {
			for _, row := range rowsIn(q.byReader[binding.Reader]) {
				for item := range row.items {
					if item.binding == binding && !yield(item) {
						return
					}
				}
			}
		}
	}
}

// named returns the flow's failed and live messages that have any of these names, as key or otherwise.
func (q *queueCaches) named(flow *Flow, sets ...join.Names) []*join.Message {
	wanted := join.Names{}
	for _, names := range sets {
		for name := range names {
			wanted.Add(join.Fold(name))
		}
	}
	isWanted := func(name string) bool { return wanted[join.Fold(name)] }
	candidates := q.found(flow, func(cache *queueCache) []string { return cache.index().find(sets...) })
	return slices.DeleteFunc(candidates, func(m *join.Message) bool { return !slices.ContainsFunc(namesOf(m), isWanted) })
}

// found returns the flow's messages among the rows that find picks from each of its queues.
func (q *queueCaches) found(flow *Flow, find func(*queueCache) []string) []*join.Message {
	var messages []*join.Message
	for _, binding := range flow.Bindings {
		// The queue of another, misconfigured flow has no cache.
		if cache := q.byReader[binding.Reader]; cache != nil {
			messages = append(messages, cache.messages(binding, find(cache))...)
		}
	}
	return messages
}

// drop forgets the flow's messages, to free their memory. It copies the others, since a map never shrinks.
func (q *queueCaches) drop(flow *Flow) {
	for _, binding := range flow.Bindings {
		cache := q.byReader[binding.Reader]
		others := map[string]*cachedRow{}
		for id, row := range cache.rows {
			if row.binding != binding {
				others[id] = row
			} else {
				delete(cache.live, id)
			}
		}
		cache.rows = others
	}
}

// dropAll makes the next update scan every queue again.
func (q *queueCaches) dropAll() { clear(q.byReader) }
