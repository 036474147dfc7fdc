package preview

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
)

// listFunc lists some or all of a queue. It drops from the cache the rows that it looked for in vain,
// and returns the ids of those that have to be read.
type listFunc func(q *queueCache, ctx context.Context) (unread []string, err error)

// update lists the queue and reads only the rows that are new, or have moved in or out of failure.
// A row under a dead hold is listed as held, so it is read every time, and a new hold on it is seen.
func (q *queueCache) update(ctx context.Context, list listFunc) error {
	// A row that vanishes between the listing and the reading may have come back under another id.
	for range 3 {
		unread, err := list(q, ctx)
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

// listing takes in the answer to one listing of a queue.
type listing struct {
	cache  *queueCache
	unread []string
}

func (q *queueCache) newListing() *listing {
	q.listings++
	return &listing{cache: q}
}

func (l *listing) visit(ref queues.Ref) {
	known := l.cache.rows[ref.ID]
	if known == nil || known.failed() != (ref.Place == dossier.InFailureQueue) {
		l.unread = append(l.unread, ref.ID)
		return
	}
	for item := range known.items {
		item.place = ref.Place
	}
	known.listing = l.cache.listings
}

// dropIfUnlisted takes an id that the listing would have shown, had its row stayed as it was.
func (l *listing) dropIfUnlisted(id string) {
	if known := l.cache.rows[id]; known != nil && known.listing != l.cache.listings {
		l.cache.remove(id)
	}
}

func (q *queueCache) listAll(ctx context.Context) ([]string, error) {
	started := q.clock.Now()
	found := q.newListing()
	if err := q.reader.List(ctx, found.visit); err != nil {
		return nil, err
	}
	for id := range q.rows {
		found.dropIfUnlisted(id)
	}
	q.tail.wholeAt = started
	return found.unread, nil
}

func (q *queueCache) listLive(ctx context.Context) ([]string, error) {
	found := q.newListing()
	if err := q.reader.ListLive(ctx, found.visit); err != nil {
		return nil, err
	}
	for id := range q.live {
		found.dropIfUnlisted(id)
	}
	return found.unread, nil
}
