package amqpqueue

import (
	"context"
	"net/url"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/reprise/reprise/internal/queues"
)

// DeadLetters is a failure queue in RabbitMQ, together with the letters that were collected from it.
// It implements queues.DeadLetterQueue.
type DeadLetters struct {
	Queue
	table queues.LetterTable
}

// CollectedInto makes a failure queue of q.
func (q Queue) CollectedInto(table queues.LetterTable) *DeadLetters {
	return &DeadLetters{Queue: q, table: table}
}

// Source implements queues.Backlog.
func (d *DeadLetters) Source() string {
	return url.PathEscape(d.server.address.VirtualHost) + "/" + url.PathEscape(d.name)
}

// Holds reports whether a message was collected from this queue.
func (d *DeadLetters) Holds(failed queues.Original) bool {
	letter, collected := queues.LetterOf(failed)
	return collected && letter.Source == d.Source()
}

// Check returns ErrChanged unless the letter is as it was read. It writes nothing.
func (d *DeadLetters) Check(ctx context.Context, failed queues.Original) error {
	letter, _ := queues.LetterOf(failed)
	same := false
	err := d.table.Letters(ctx, d.Source(), []int64{letter.ID}, func(current queues.Letter) error {
		same = current.Original().Equal(failed)
		return nil
	})
	if err == nil && !same {
		return queues.ErrChanged
	}
	return err
}

// Remove deletes a collected letter.
func (d *DeadLetters) Remove(ctx context.Context, failed queues.Original) error {
	letter, _ := queues.LetterOf(failed)
	return d.table.DeleteLetter(ctx, letter)
}

// Restore puts an archived letter back among the collected ones.
func (d *DeadLetters) Restore(ctx context.Context, failed queues.Original) (queues.Original, error) {
	letter, collected := queues.LetterOf(failed)
	if !collected || letter.Source != d.Source() {
		return nil, errOtherQueue(d.name)
	}
	return failed, d.table.RestoreLetter(ctx, letter)
}

// Return implements queues.DeadLetterQueue.
func (d *DeadLetters) Return(ctx context.Context, letter queues.Letter) error {
	return d.publish(ctx, func() (amqp.Publishing, error) {
		m, err := Open(letter)
		return m.publishing(d.server.address.User), err
	})
}

// Receive implements queues.DeadLetterQueue.
func (d *DeadLetters) Receive(ctx context.Context) (queues.Receiver, error) {
	s, err := d.server.take(ctx)
	if err != nil {
		return nil, err
	}
	return &receiver{from: d, session: s}, nil
}

// receiver asks for one message at a time. A subscription would be sent more than it is going to store,
// and each of those would spend a delivery.
type receiver struct {
	from    *DeadLetters
	session *session
	lastTag uint64
}

func (r *receiver) Next() (queues.Delivery, bool, error) {
	var got amqp.Delivery
	found := false
	err := r.session.call(func() (err error) {
		const autoAck = false
		got, found, err = r.session.channel.Get(r.from.name, autoAck)
		return err
	})
	if err != nil || !found {
		return queues.Delivery{}, false, r.from.server.explain(err)
	}
	r.lastTag = got.DeliveryTag
	return queues.Delivery{Letter: messageOf(got).Letter(r.from.Source()), Redelivered: got.Redelivered}, true, nil
}

func (r *receiver) Acknowledge() error {
	const andEarlier = true
	err := r.session.call(func() error { return r.session.channel.Ack(r.lastTag, andEarlier) })
	if err == nil {
		err = r.session.ping() // an acknowledgement has no reply of its own
	}
	return r.from.server.explain(err)
}

func (r *receiver) Close() { r.session.close() }
