package change

import (
	"context"

	"github.com/reprise/reprise/internal/queues"
)

// queueSender hands a message back to the application's workers, when they read a table.
type queueSender struct {
	attempt *attempt
}

func newQueueSender(_ context.Context, _ *Run, a *attempt) (Sender, error) {
	return queueSender{attempt: a}, nil
}

func (s queueSender) Prepare(ctx context.Context, t *Tx) error {
	writer, err := t.requeue(ctx, s.attempt)
	if err != nil {
		return err
	}
	t.removeAfterCommit(writer, s.attempt.message)
	return nil
}

// requeue does the part of a hand-back that is in SQL, and returns the queue's writer.
func (t *Tx) requeue(ctx context.Context, a *attempt) (queues.Writer, error) {
	if err := t.ensureQueued(ctx, a); err != nil {
		return nil, err
	}
	writer, tx, err := t.queue(ctx, a.now.Flow, a.Intent.Sent.Queue)
	if err != nil {
		return nil, err
	}
	return writer, writer.Requeue(ctx, tx, a.message)
}

// Send has nothing left to do: the commit was the send.
func (queueSender) Send(context.Context) (Reply, error) {
	return Reply{}, nil
}
