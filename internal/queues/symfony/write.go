package symfony

import (
	"context"
	"sync"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/phpser"
	"github.com/reprise/reprise/internal/queues/sqlqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

// handBackColumns are the columns that a hand-back changes. available_at stays: only PHP knows its zone for sure.
var handBackColumns = []string{"body", "headers", "queue_name", "delivered_at"}

// documents are reused, because each remembers the stack trace that the next message is likely to repeat.
var documents = sync.Pool{New: func() any { return new(phpser.Document) }}

// Close deletes a failed message. In a MySQL table that workers poll, it marks the row as handled and
// leaves the deletion to them: a DELETE deadlocks with their scan, and three deadlocks stop a worker.
func (q *queue) Close(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	if !q.leavesRows() {
		return q.failed.Close(ctx, tx, failed)
	}
	if err := q.failed.Guard(ctx, tx, failed, sqlqueue.Failed); err != nil {
		return err
	}
	// Without its body, the row cannot be retried by id while it lingers.
	handled := sqlqueue.With(sqlqueue.With(failed, "body", []byte{}), "delivered_at", []byte(handledAt))
	return q.failed.Update(ctx, tx, handled, "body", "delivered_at")
}

// withoutStamp gives a failed message as its workers must find it, and their transport. With the failure stamp
// still on it, they would delete the message at its next failure.
func (q *queue) withoutStamp(failed queues.Original) (queues.Original, transport, error) {
	encoded, err := encodedOf(failed)
	if err != nil {
		return nil, transport{}, err
	}
	document := documents.Get().(*phpser.Document)
	defer documents.Put(document)
	opened, _, err := openEnvelope(document, encoded)
	if err != nil {
		return nil, transport{}, err
	}
	to, err := q.destination(opened)
	if err != nil {
		return nil, to, err
	}
	encoded, err = opened.withoutFailureStamp(encoded)
	return encoded, to, err
}

// handBack is the row that a failed row becomes in a Doctrine transport.
func (q *queue) handBack(failed queues.Original) (queues.Original, error) {
	live, to, err := q.withoutStamp(failed)
	if err != nil {
		return nil, err
	}
	// Clearing delivered_at ends a dead worker's hold.
	return sqlqueue.With(sqlqueue.With(live, "queue_name", []byte(to.queueName)), "delivered_at", nil), nil
}

// Requeue moves a failed message to its transport's queue, and wakes the workers.
func (q *queue) Requeue(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	live, err := q.handBack(failed)
	if err != nil {
		return err
	}
	if err := q.failed.Guard(ctx, tx, failed, sqlqueue.Failed); err != nil {
		return err
	}
	if err := q.moveToLive(ctx, tx, failed, live); err != nil {
		return err
	}
	return q.notify(ctx, tx, string(live.Get("queue_name")))
}

// Wake implements queues.Waker.
func (q *queue) Wake(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	_, to, err := q.withoutStamp(failed)
	if err != nil || !to.inSQL() {
		return err
	}
	return q.notify(ctx, tx, to.queueName)
}

// notify tells PostgreSQL's workers of a live row. An idle one looks at the table only once a minute, and
// not every table has Symfony's trigger.
func (q *queue) notify(ctx context.Context, tx sqldb.Tx, queueName string) error {
	if tx.Dialect() != sqldb.Postgres {
		return nil
	}
	_, err := tx.Exec(ctx, "SELECT pg_notify(@table, @queue)",
		sqldb.Args{"table": sqldb.Text(q.LiveTable), "queue": sqldb.Text(queueName)})
	return err
}

// moveToLive replaces a locked failed row by its hand-back. In a shared table, the row keeps its id.
func (q *queue) moveToLive(ctx context.Context, tx sqldb.Tx, failed, live queues.Original) error {
	if q.live == q.failed {
		return q.failed.Update(ctx, tx, live, handBackColumns...)
	}
	if err := q.failed.Delete(ctx, tx, failed); err != nil {
		return err
	}
	return q.live.Insert(ctx, tx, sqlqueue.Pick(live, q.live.Needs...))
}

// moveToFailed is the reverse of moveToLive.
func (q *queue) moveToFailed(ctx context.Context, tx sqldb.Tx, failed, live queues.Original) error {
	if q.live == q.failed {
		return q.failed.Update(ctx, tx, failed, handBackColumns...)
	}
	if err := q.live.Delete(ctx, tx, live); err != nil {
		return err
	}
	_, err := q.Restore(ctx, tx, failed)
	return err
}

// TakeBack undoes Requeue. A worker's retry is a new row with more stamps, so it never passes for the hand-back.
func (q *queue) TakeBack(ctx context.Context, tx sqldb.Tx, failed, live queues.Original) (bool, error) {
	expected, _ := q.handBack(failed)
	if expected == nil || !sqlqueue.Same(expected, live, q.live.Needs...) {
		return false, nil
	}
	if q.live == q.failed && !sqlqueue.Same(failed, live, "id") {
		return false, nil
	}
	if waiting, err := q.live.Waiting(ctx, tx, live); !waiting {
		return false, err
	}
	err := q.moveToFailed(ctx, tx, failed, live)
	return err == nil, err
}

// Restore inserts an archived message, in place of the handled row that MySQL may still hold under its id.
func (q *queue) Restore(ctx context.Context, tx sqldb.Tx, failed queues.Original) (queues.Original, error) {
	_, err := tx.Exec(ctx, "DELETE FROM "+tx.Dialect().Table(q.Table)+" WHERE id = @id AND delivered_at = '"+handledAt+"'",
		sqldb.Args{"id": sqlqueue.Arg(failed, "id")})
	if err != nil {
		return nil, err
	}
	return q.failed.Restore(ctx, tx, failed)
}
