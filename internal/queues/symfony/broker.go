package symfony

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/redisqueue"
	"github.com/reprise/reprise/internal/queues/sqlqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

// mixed is the Writer of a queue that has transports on Redis or RabbitMQ. A message that goes from a table to a
// table is left to the queue itself.
type mixed struct{ *queue }

var errUnknownTransport = errors.New(`the archived message is from a transport that is no longer under "failed"`)

// failureStore is a failure transport that is outside the queue's database: a stream, or collected letters.
// Its methods return ErrChanged as those of a queues.Writer do.
type failureStore interface {
	Check(ctx context.Context, failed queues.Original) error
	Remove(ctx context.Context, failed queues.Original) error
	Restore(ctx context.Context, failed queues.Original) (queues.Original, error)
}

// storeOf gives the store that holds a failed message, or nil when that is in a table.
func (q mixed) storeOf(failed queues.Original) (failureStore, error) {
	for _, dead := range q.deadLetters {
		if dead.Holds(failed) {
			return dead, nil
		}
	}
	if !redisqueue.InRedis(failed) {
		if _, collected := queues.LetterOf(failed); collected || q.failed == nil {
			return nil, errUnknownTransport
		}
		return nil, nil
	}
	for _, s := range q.failureStreams {
		if strings.HasPrefix(string(failed.Get(redisqueue.RowCell)), s.prefix) {
			return s, nil
		}
	}
	return nil, errUnknownTransport
}

// route is a message's way back to its workers. from is nil for a message that is in a table.
type route struct {
	from failureStore
	to   transport
	// encoded holds the body and the headers that the workers must find, and content is their form in to.stream.
	encoded queues.Original
	content []byte
}

func (r route) allInSQL() bool { return r.from == nil && r.to.inSQL() }

func (q mixed) routeOf(failed queues.Original) (r route, err error) {
	r.from, err = q.storeOf(failed)
	if err != nil {
		return r, err
	}
	r.encoded, r.to, err = q.withoutStamp(failed)
	if err != nil || r.to.stream == nil {
		return r, err
	}
	r.content, err = r.to.stream.content(r.encoded)
	return r, err
}

// Close removes a failed row, or checks an entry that Remove will remove.
func (q mixed) Close(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	from, err := q.storeOf(failed)
	switch {
	case err != nil:
		return err
	case from == nil:
		return q.queue.Close(ctx, tx, failed)
	}
	return from.Check(ctx, failed)
}

// Remove implements queues.Broker.
func (q mixed) Remove(ctx context.Context, failed queues.Original) error {
	from, err := q.storeOf(failed)
	if err != nil || from == nil {
		return err
	}
	return from.Remove(ctx, failed)
}

// Requeue does the part of a hand-back that is in SQL.
func (q mixed) Requeue(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	r, err := q.routeOf(failed)
	if err != nil {
		return err
	}
	if r.allInSQL() {
		return q.queue.Requeue(ctx, tx, failed)
	}
	switch {
	case r.to.amqp != nil && r.from == nil:
		return q.failed.Guard(ctx, tx, failed, sqlqueue.Failed)
	case r.to.amqp != nil:
		return r.from.Check(ctx, failed)
	}
	if err := q.Close(ctx, tx, failed); err != nil || r.to.stream != nil {
		return err
	}
	// Only PHP knows for sure in which zone it reads the column. A day ago has passed in all of them.
	past := time.Now().UTC().AddDate(0, 0, -1).Format(time.DateTime)
	live := append(r.liveRow(), redisqueue.Text("created_at", past), redisqueue.Text("available_at", past))
	if err := q.live.Insert(ctx, tx, live); err != nil {
		return err
	}
	return q.notify(ctx, tx, r.to.queueName)
}

// liveRow is the hand-back to a Doctrine transport, less its dates.
func (r route) liveRow() queues.Original {
	return append(sqlqueue.Pick(r.encoded, "body", "headers"), redisqueue.Text("queue_name", r.to.queueName))
}

// Publishes implements queues.Broker.
func (q mixed) Publishes(failed queues.Original) bool {
	r, _ := q.routeOf(failed)
	return r.to.stream != nil
}

// Publish implements queues.Broker.
func (q mixed) Publish(ctx context.Context, failed queues.Original) error {
	r, err := q.routeOf(failed)
	switch {
	case err != nil:
		return errors.Join(queues.ErrNotSent, err)
	case r.from == nil:
		return r.to.stream.add(ctx, r.content)
	}
	return moveToStream(ctx, r.from, r.to.stream, failed, r.content)
}

// Copies implements queues.Copier.
func (q mixed) Copies(failed queues.Original) bool {
	r, _ := q.routeOf(failed)
	return r.to.amqp != nil
}

// PublishCopy implements queues.Copier.
func (q mixed) PublishCopy(ctx context.Context, failed queues.Original, expires time.Time) error {
	r, err := q.routeOf(failed)
	if err != nil {
		return fmt.Errorf("%w: %w", queues.ErrNotSent, err)
	}
	m, err := amqpMessage(failed, r.encoded)
	if err != nil {
		return fmt.Errorf("%w: %w", queues.ErrNotSent, err)
	}
	return r.to.amqp.HandBack(ctx, m, expires)
}

// DeadLetterQueues implements queues.Collector.
func (q mixed) DeadLetterQueues() []queues.DeadLetterQueue {
	var all []queues.DeadLetterQueue
	for _, dead := range q.deadLetters {
		all = append(all, dead)
	}
	return all
}

// TakeBack undoes a hand-back that no worker has been given.
func (q mixed) TakeBack(ctx context.Context, tx sqldb.Tx, failed, live queues.Original) (bool, error) {
	r, err := q.routeOf(failed)
	if err != nil || r.to.amqp != nil {
		return false, nil //nolint:nilerr // such a message was never handed back, or its copy expires instead
	}
	if r.allInSQL() {
		return q.queue.TakeBack(ctx, tx, failed, live)
	}
	if taken, err := q.removeHandBack(ctx, tx, r, live); !taken {
		return false, err
	}
	_, err = q.Restore(ctx, tx, failed)
	if errors.Is(err, queues.ErrChanged) {
		return true, nil // it had not left the failure queue
	}
	return err == nil, err
}

// removeHandBack removes live if it is the route's hand-back, and still waits.
func (q mixed) removeHandBack(ctx context.Context, tx sqldb.Tx, r route, live queues.Original) (bool, error) {
	if to := r.to.stream; to != nil {
		waitsThere := strings.HasPrefix(string(live.Get(redisqueue.RowCell)), to.prefix) &&
			string(live.Get("deliveries")) == "0"
		if !waitsThere || !bytes.Equal(live.Get("message"), r.content) {
			return false, nil
		}
		return redisqueue.Taken(to.Remove(ctx, live))
	}
	if !sqlqueue.Same(r.liveRow(), live, "body", "headers", "queue_name") {
		return false, nil
	}
	if waiting, err := q.live.Waiting(ctx, tx, live); !waiting {
		return false, err
	}
	err := q.live.Delete(ctx, tx, live)
	return err == nil, err
}

// Restore puts an archived message back in its failure transport.
func (q mixed) Restore(ctx context.Context, tx sqldb.Tx, failed queues.Original) (queues.Original, error) {
	from, err := q.storeOf(failed)
	switch {
	case err != nil:
		return nil, err
	case from == nil:
		return q.queue.Restore(ctx, tx, failed)
	}
	return from.Restore(ctx, failed)
}
