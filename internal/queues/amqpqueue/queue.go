package amqpqueue

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/reprise/reprise/internal/queues"
)

// defaultExchange reaches the one queue that the routing key names. The message's own exchange could feed others too.
const defaultExchange = ""

var errNotConfirmed = errors.New("it did not confirm the message")

// Queue is one queue of a server.
type Queue struct {
	server *Server
	name   string
}

// Queue names a queue. It does not connect.
func (s *Server) Queue(name string) (Queue, error) {
	if name == "" || len(name) > maxNameBytes {
		return Queue{}, s.at.Errorf("the name of a RabbitMQ queue has 1 to %d bytes", maxNameBytes)
	}
	return Queue{server: s, name: name}, nil
}

// Name is the queue's name in the broker.
func (q Queue) Name() string { return q.name }

// Broker names the server, without credentials.
func (q Queue) Broker() string { return q.server.String() }

// Same reports whether both are one queue, whoever the user is.
func (q Queue) Same(other Queue) bool {
	return q.name == other.name && q.Broker() == other.Broker()
}

// Waiting counts the messages that no consumer holds. It takes none, and creates no queue.
func (q Queue) Waiting(ctx context.Context) (int, error) {
	s, err := q.server.take(ctx)
	if err != nil {
		return 0, err
	}
	var found amqp.Queue
	err = s.call(func() (err error) {
		const ignored = false // a passive declaration reads only the name
		found, err = s.channel.QueueDeclarePassive(q.name, ignored, ignored, ignored, ignored, nil)
		return err
	})
	q.server.release(s, err)
	return found.Messages, q.server.explain(err)
}

// HandBack publishes a copy of a failed message for the workers. Its errors are those of queues.Broker.
func (q Queue) HandBack(ctx context.Context, m Message, expires time.Time) error {
	m = m.withoutDeaths()
	return q.publish(ctx, func() (amqp.Publishing, error) {
		left := time.Until(expires).Milliseconds()
		if left < 1 {
			return amqp.Publishing{}, errors.New("--wait ended before the message could be published")
		}
		publishing := m.publishing(q.server.address.User)
		publishing.Expiration = strconv.FormatInt(left, 10)
		return publishing, nil
	})
}

// publish writes once. It calls build only when the connection is ready, since connecting takes time.
func (q Queue) publish(ctx context.Context, build func() (amqp.Publishing, error)) error {
	notSent := func(cause error) error { return fmt.Errorf("%w: %w", queues.ErrNotSent, cause) }
	s, err := q.server.take(ctx)
	if err != nil {
		return notSent(err)
	}
	publishing, err := build()
	if err != nil {
		q.server.release(s, nil)
		return notSent(err)
	}
	routed, err := s.publish(q.name, publishing)
	q.server.release(s, err)
	if _, refused := refusalIn(err); refused {
		return notSent(q.server.explain(err))
	}
	if err == nil && !routed {
		return notSent(fmt.Errorf("%s has no queue %q", q.server, q.name))
	}
	return q.server.explain(err)
}

// publish waits for the confirmation. The broker also confirms a message that reached no queue, but returns it first.
func (s *session) publish(queue string, publishing amqp.Publishing) (routed bool, err error) {
	err = s.call(func() error {
		const mandatory, immediate = true, false
		confirmation, err := s.channel.PublishWithDeferredConfirm(defaultExchange, queue, mandatory, immediate, publishing)
		if err != nil || confirmation.Wait() {
			return err
		}
		select {
		case reason := <-s.closed:
			if reason != nil {
				return reason
			}
		default:
		}
		return errNotConfirmed
	})
	return len(s.returned) == 0, err
}

// CheckWrites returns nil when the user may publish. It writes nothing: no queue can have the empty name.
func (q Queue) CheckWrites(ctx context.Context) error {
	s, err := q.server.take(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	_, err = s.publish("", amqp.Publishing{})
	return q.server.explain(err)
}
