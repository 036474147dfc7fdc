package queues

import (
	"context"
	"errors"
)

// ErrNotSent means that a write surely did not reach the broker, or that the broker refused all of it.
var ErrNotSent = errors.New("the broker took nothing")

// ErrBrokerUnreadable marks a broker that is away or silent, or whose queue is too long to see.
// That stops the flows that use it, and no other.
var ErrBrokerUnreadable = errors.New("the broker cannot be read")

// Broker is a Writer whose messages are not all in SQL. A broker cannot join a transaction, so Close and
// Requeue only check the message and change what is in SQL. The methods below finish the job after the commit.
//
// Each of them writes once and never retries. ErrChanged means that nothing was written, and ErrNotSent
// that the workers did not get the message, which may then be in no queue. After any other error they may have it.
//
// TakeBack and Restore write to the broker at once. That is safe without a commit: the message is in the
// archive, and a spare failed copy does no harm.
type Broker interface {
	Remover
	// Publishes reports whether this message reaches the workers by Publish, rather than by Requeue's commit.
	Publishes(failed Original) bool
	// Publish gives the message to the workers, and removes it from a failure queue that is in a broker.
	Publish(ctx context.Context, failed Original) error
}

// Remover is a Writer whose failure queue may be outside its database, so that Close only checks the message.
type Remover interface {
	Writer
	// Remove takes the message out of such a failure queue, and does nothing to one in the database.
	// It follows Close, and a Requeue whose commit is the hand-back.
	Remove(ctx context.Context, failed Original) error
}
