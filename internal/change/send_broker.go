package change

import (
	"context"
	"errors"

	"github.com/reprise/reprise/internal/queues"
)

// brokerRoute is "via: queue" for a message whose workers read a broker. The broker cannot join the transaction,
// so the hand-back is one write after the commit.
var brokerRoute = &route{newSender: newBrokerSender, handsBack: true, usesMessageRow: true}

// broker is the writer of the queue that holds the message to send, or nil when that queue is all in SQL.
func (r *Run) broker(a *attempt) queues.Broker {
	broker, _ := r.writerOfSent(a).(queues.Broker)
	return broker
}

func (r *Run) writerOfSent(a *attempt) queues.Writer {
	return r.engine.Queues[a.before.Flow.Binding(a.Intent.Sent.Queue)].Writer
}

// rerouteToBroker picks the route of a hand-back once its message is known. In one queue, some messages
// can go back to a table and others to a broker.
func (r *Run) rerouteToBroker(a *attempt) {
	if !a.route.handsBack || a.message == nil {
		return
	}
	if broker := r.broker(a); broker != nil && broker.Publishes(a.message) {
		a.route = brokerRoute
	}
}

type brokerSender struct {
	attempt *attempt
	broker  queues.Broker
}

func newBrokerSender(_ context.Context, r *Run, a *attempt) (Sender, error) {
	return brokerSender{attempt: a, broker: r.broker(a)}, nil
}

// Prepare removes a failed message that is in SQL, and checks one that is in the broker.
func (s brokerSender) Prepare(ctx context.Context, t *Tx) error {
	_, err := t.requeue(ctx, s.attempt)
	return err
}

func (s brokerSender) Send(ctx context.Context) (Reply, error) {
	return replyOfBroker(s.broker.Publish(ctx, s.attempt.message))
}

// replyOfBroker reads how a publish ended. Only some errors prove that the workers did not get the message.
func replyOfBroker(err error) (Reply, error) {
	if err == nil || isAny(err, queues.ErrChanged, queues.ErrNotSent) {
		return Reply{}, err
	}
	return Reply{Summary: "the broker's reply was lost (" + err.Error() + ")", Lost: true}, nil
}

// keepUnsent puts back a message that the commit may have taken out of the failure queue, and that was
// then not published because of cause.
func (r *Run) keepUnsent(ctx context.Context, a *attempt, cause error) {
	if errors.Is(cause, queues.ErrChanged) {
		return // someone else has moved it
	}
	if queued, _ := r.stillQueued(ctx, a); queued {
		return
	}
	if err := r.bringBack(ctx, a); err != nil && !errors.Is(err, queues.ErrChanged) {
		// Following the attempt, or recovering it, finds the message gone and tries again.
		a.delivery = maybeSent
		a.reply.Summary = cause.Error()
	}
}

// stillQueued reports whether the message to send is in its queue.
func (r *Run) stillQueued(ctx context.Context, a *attempt) (bool, error) {
	reader := a.before.Flow.Binding(a.Intent.Sent.Queue).Reader
	// A message that came back from the archive may have a new id.
	row, err := reader.Decode(a.message)
	if err != nil {
		return false, err
	}
	queued := false
	err = reader.Load(ctx, []string{row.ID}, func(*queues.Row, queues.Original) error {
		queued = true
		return nil
	})
	return queued, err
}

// mayRunUnseen reports whether a message that is in no queue may be with a worker that its queue does not show yet.
// That matters while the application has something to record: reprise must not record it at the same time.
func (r *Run) mayRunUnseen(a *attempt) bool {
	unrecorded := a.now.Intention != nil && !a.now.State().Final()
	matters := unrecorded || resumes(a.Intent.Before.Code)
	if a.recovered || !matters {
		return false
	}
	hiddenFor := a.before.Flow.Binding(a.Intent.Sent.Queue).Description.HiddenFor
	if hiddenFor == 0 {
		return false
	}
	if a.goneSince.IsZero() {
		a.goneSince = r.engine.now()
	}
	return r.engine.now().Sub(a.goneSince) < hiddenFor
}
