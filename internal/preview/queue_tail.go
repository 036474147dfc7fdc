package preview

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/reprise/reprise/internal/queues"
)

// A run looks at its queues several times for each wave. To list a backlog of 100,000 each time would cost more than
// the wave. Where each failure adds a row with the next number, only three kinds of row can matter to a look: live ones,
// new ones, and the old ones of its own dossiers. The new ones are the tail: the ids from an anchor upwards.
//
// A row can get its number some time before it is committed, so the anchor is well below the highest id, in two ways.
const (
	tailRows = 200
	tailAge  = 10 * time.Minute
	// anchorRetry is how long a queue that had no anchor is listed whole, before one is looked for again.
	anchorRetry = time.Minute
)

// queueTail is the part of a queue's failed rows that every look lists.
type queueTail struct {
	// wholeAt is when the queue was last read whole, and soughtAt when an anchor was last looked for.
	wholeAt, soughtAt time.Time
	anchor            int64
	// ids holds the failed rows from the anchor upwards. It is nil while there is no anchor.
	ids map[string]bool
}

// note takes in the id of a failed row.
func (t *queueTail) note(id string) {
	if t.ids == nil {
		return
	}
	if number, err := strconv.ParseInt(id, 10, 64); err == nil && number >= t.anchor {
		t.ids[id] = true
	}
}

// seekAnchor chooses the highest id that is both tailRows from the end and tailAge older than the last whole reading.
func (q *queueCache) seekAnchor() {
	q.tail.soughtAt = q.clock.Now()
	var numbers []int64
	for id, row := range q.rows {
		if number, err := strconv.ParseInt(id, 10, 64); err == nil && row.failed() {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	for i := len(numbers) - tailRows; i >= 0; i-- {
		row := q.rows[strconv.FormatInt(numbers[i], 10)]
		if row == nil {
			return // its id is not spelt as a plain number
		}
		failedAt := row.unpack(q.codec).FailedAt
		if failedAt.IsZero() || q.tail.wholeAt.Sub(failedAt) < tailAge {
			continue
		}
		q.tail.anchor = numbers[i]
		q.tail.ids = map[string]bool{}
		for _, number := range numbers[i:] {
			q.tail.ids[strconv.FormatInt(number, 10)] = true
		}
		return
	}
}

// listTail lists the live rows, the tail, and the rows in own. It lists the whole queue when that has no tail.
func (q *queueCache) listTail(ctx context.Context, own []string) ([]string, error) {
	reader, err := q.tailLister(ctx)
	if err != nil {
		return nil, err
	}
	if reader == nil {
		return q.listAll(ctx)
	}
	found := q.newListing()
	if err := reader.ListTail(ctx, q.tail.anchor, own, found.visit); err != nil {
		return nil, err
	}
	for _, id := range own {
		found.dropIfUnlisted(id)
	}
	for id := range q.live {
		found.dropIfUnlisted(id)
	}
	for id := range q.tail.ids {
		found.dropIfUnlisted(id)
		if q.rows[id] == nil {
			delete(q.tail.ids, id)
		}
	}
	if !q.tail.ids[strconv.FormatInt(q.tail.anchor, 10)] {
		// The table may have been emptied, and its counter set back.
		q.tail = queueTail{}
		return q.listAll(ctx)
	}
	return distinct(found.unread), nil
}

// tailLister returns nil unless the queue has a tail, and an anchor for it.
func (q *queueCache) tailLister(ctx context.Context) (queues.TailLister, error) {
	reader, canList := q.reader.(queues.TailLister)
	if !canList {
		return nil, nil
	}
	if hasTail, err := reader.HasTail(ctx); !hasTail || err != nil {
		return nil, err
	}
	if q.tail.ids == nil && q.clock.Now().Sub(q.tail.soughtAt) > anchorRetry {
		q.seekAnchor()
	}
	if q.tail.ids == nil {
		return nil, nil
	}
	return reader, nil
}
