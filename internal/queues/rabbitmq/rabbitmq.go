// Package rabbitmq reads the messages that were collected from a RabbitMQ dead-letter queue, and hands copies of
// them back to the queue in which they failed.
package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/amqpqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

// Type describes "type: rabbitmq".
var Type = queues.Type{
	Name:    "rabbitmq",
	Options: Options{},
	Open:    openQueue,
	Example: `{type: rabbitmq, url: "${AMQP_URL}", dead_letters: payments.dead, retry_window: 10m, fields: {key: key}}`,
}

// Options are the keys of a "type: rabbitmq" queue.
type Options struct {
	URL string `yaml:"url"`
	// DeadLetters is the queue to which failed messages go.
	DeadLetters string `yaml:"dead_letters"`
	// Queue is where they are handed back. Default: the queue in which each one failed.
	Queue string `yaml:"queue"`
	// RetryWindow is how long after a try the application may still try again by itself. It has no default:
	// with too short a one, a key could be replayed while its own retry waits.
	RetryWindow config.Duration `yaml:"retry_window"`
}

type queue struct {
	Options
	server *amqpqueue.Server
	dead   *amqpqueue.DeadLetters
}

func openQueue(block config.Block, env queues.Env) (queues.Queue, error) {
	q := &queue{}
	if err := block.Decode(&q.Options); err != nil {
		return queues.Queue{}, err
	}
	if err := q.check(block); err != nil {
		return queues.Queue{}, err
	}
	address, err := amqpqueue.ParseURL(q.URL)
	if err != nil {
		return queues.Queue{}, block.At("url").Errorf("%v", err)
	}
	q.server, err = amqpqueue.New(address, env.Dir, block.At("url"))
	if err != nil {
		return queues.Queue{}, err
	}
	dead, err := q.server.Queue(q.DeadLetters)
	if err != nil {
		return queues.Queue{}, err
	}
	q.dead = dead.CollectedInto(env.Letters)
	reader := &amqpqueue.Reader{Label: q.DeadLetters, Failed: []*amqpqueue.DeadLetters{q.dead}, NewDecoder: q.newDecoder}
	if q.Queue != "" {
		live, err := q.server.Queue(q.Queue)
		if err != nil {
			return queues.Queue{}, err
		}
		reader.Live = []amqpqueue.Queue{live}
	}
	description := queues.Description{
		Capabilities: queues.Capabilities{ExpiresHandBacks: true, RetryWindow: time.Duration(q.RetryWindow)},
		Backlogs:     []queues.Backlog{q.dead},
		CheckWrites:  dead.CheckWrites,
	}
	return queues.Queue{Reader: reader, Writer: q, Description: description}, nil
}

func (q *queue) check(block config.Block) error {
	switch {
	case q.DeadLetters == "":
		return block.Fault(`the queue has no "dead_letters"`, "set it to the name of the dead-letter queue")
	case q.Queue == q.DeadLetters:
		return block.At("queue").Fault(`"queue" is the dead-letter queue`, "set it to the queue that the workers read")
	case block.At("retry_window").IsZero():
		return block.Fault(`the queue has no "retry_window", and RabbitMQ's live messages cannot be seen`,
			"set it to how long a message can wait, run and be retried after a failure, such as 10m")
	}
	return nil
}

// destination is the queue to which a message is handed back.
func (q *queue) destination(m amqpqueue.Message) (string, error) {
	if q.Queue != "" {
		return q.Queue, nil
	}
	failure, found := m.Failure()
	if !found || failure.Queue == q.DeadLetters {
		return "", errors.New(`the message does not say in which queue it failed; set "queue" to the one that its workers read`)
	}
	return failure.Queue, nil
}

// DeadLetterQueues implements queues.Collector.
func (q *queue) DeadLetterQueues() []queues.DeadLetterQueue { return []queues.DeadLetterQueue{q.dead} }

// Close checks a letter that Remove will remove.
func (q *queue) Close(ctx context.Context, _ sqldb.Tx, failed queues.Original) error {
	return q.dead.Check(ctx, failed)
}

// Remove implements queues.Remover.
func (q *queue) Remove(ctx context.Context, failed queues.Original) error {
	return q.dead.Remove(ctx, failed)
}

// Requeue checks a letter of which PublishCopy will send a copy.
func (q *queue) Requeue(ctx context.Context, _ sqldb.Tx, failed queues.Original) error {
	return q.dead.Check(ctx, failed)
}

// Copies implements queues.Copier.
func (*queue) Copies(queues.Original) bool { return true }

// PublishCopy implements queues.Copier.
func (q *queue) PublishCopy(ctx context.Context, failed queues.Original, expires time.Time) error {
	m, to, err := q.handBack(failed)
	if err != nil {
		return fmt.Errorf("%w: %w", queues.ErrNotSent, err)
	}
	return to.HandBack(ctx, m, expires)
}

func (q *queue) handBack(failed queues.Original) (m amqpqueue.Message, to amqpqueue.Queue, err error) {
	letter, _ := queues.LetterOf(failed)
	m, err = amqpqueue.Open(letter)
	if err != nil {
		return m, to, err
	}
	name, err := q.destination(m)
	if err != nil {
		return m, to, err
	}
	m.MarkHandBack(m.FailedAt(letter.CollectedAt))
	to, err = q.server.Queue(name)
	return m, to, err
}

// TakeBack can do nothing: the copy expires instead.
func (*queue) TakeBack(context.Context, sqldb.Tx, queues.Original, queues.Original) (bool, error) {
	return false, nil
}

// Restore puts an archived letter back among the collected ones.
func (q *queue) Restore(ctx context.Context, _ sqldb.Tx, failed queues.Original) (queues.Original, error) {
	return q.dead.Restore(ctx, failed)
}
