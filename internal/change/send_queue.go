package change

import "context"

// queueSender hands a message back to the application's workers, in a queue that lives in SQL.
type queueSender struct {
	attempt *attempt
}

func newQueueSender(_ context.Context, _ *Run, a *attempt) (Sender, error) {
	return queueSender{attempt: a}, nil
}

func (s queueSender) Prepare(ctx context.Context, t *Tx) error {
	a := s.attempt
	if err := t.ensureQueued(ctx, a); err != nil {
		return err
	}
	writer, tx, err := t.queue(ctx, a.now.Flow, a.Intent.Sent.Queue)
	if err != nil {
		return err
	}
	return writer.Requeue(ctx, tx, a.message)
}

// Send has nothing left to do: the commit was the send.
func (queueSender) Send(context.Context) (Reply, error) {
	return Reply{}, nil
}
