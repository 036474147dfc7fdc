package change

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// reply is what the application said to a send. It is a hint of how long to follow, never the result.
type reply struct {
	text     string
	accepted bool // a 2xx, or a command's exit status 0
	exited   bool // a command ended by itself
	refused  bool // the application has said that it failed, so there is nothing to wait for
}

// send is step 3 for a replay. From the moment that it sets Tried, the command may be with the application.
func (r *Run) send(ctx context.Context, a *attempt, may func() error) error {
	via := a.Intent.Via
	flow := a.now.Flow
	var request *request
	if via == config.ViaHTTP {
		body, err := r.command(ctx, a)
		if err != nil {
			return err
		}
		request, err = newRequest(a.now, body)
		if err != nil {
			return err
		}
	}
	if err := r.MarkSent(ctx, &a.Attempt); err != nil {
		return err
	}
	crashPoint("after-mark")
	err := r.transact(ctx, may, func(t *transaction) error { return r.prepare(ctx, t, a) })
	if via == config.ViaQueue {
		a.handedBack(err)
		return err
	}
	if err != nil {
		// Whatever became of the commit, nothing was sent.
		return fmt.Errorf("nothing was sent: %w", unwrapDoubt(err))
	}
	// No row guards a request or a command, and a process that has just woken may not have noticed
	// yet that its lock is gone: only the journal can say that the attempt is still this run's.
	if err := r.MarkSent(ctx, &a.Attempt); err != nil {
		return err
	}
	if err := may(); err != nil {
		return err
	}
	if via == config.ViaHTTP {
		err = request.send(ctx, a)
	} else {
		err = runCommand(ctx, flow.Replay, r.engine.Dir, a)
	}
	crashPoint("after-send")
	return err
}

// handedBack notes the end of a hand-back's transaction. A commit in doubt may have gone through: following it tells.
func (a *attempt) handedBack(err error) {
	a.Result.Tried = err == nil || errors.Is(err, errInDoubt)
	a.reply.accepted = err == nil
	if a.Result.Tried {
		crashPoint("after-send")
	}
}

// unwrapDoubt keeps an error's text but not its claim to be in doubt.
func unwrapDoubt(err error) error {
	if errors.Is(err, errInDoubt) {
		return errors.New(err.Error())
	}
	return err
}

// prepare is a send's transaction: the intention, then the hand-back if the send is one.
func (r *Run) prepare(ctx context.Context, t *transaction, a *attempt) (err error) {
	if err := r.writeIntention(ctx, t, a.now, a.Intent); err != nil || a.Intent.Via == config.ViaHTTP {
		return err
	}
	sent := *a.Intent.Sent
	if _, queued := a.failed[sent.Row()]; !queued {
		a.sent, err = r.restore(ctx, t, a.now.Flow, sent, a.sent)
		if err != nil {
			return err
		}
	}
	if a.Intent.Via != config.ViaQueue {
		return nil
	}
	return r.inQueue(ctx, t, a.now.Flow, sent, func(tx sqldb.Tx, w queues.Writer) error { return w.Requeue(ctx, tx, a.sent) })
}

// command is the body of a request: the chosen message's, else the one stored with the intention.
func (r *Run) command(ctx context.Context, a *attempt) ([]byte, error) {
	flow := a.now.Flow
	if a.Intent.Sent == nil {
		return flow.Records.Command(ctx, a.now.Intention)
	}
	binding := flow.Binding(a.Intent.Sent.Queue)
	if binding == nil {
		return nil, fmt.Errorf("flow %s no longer has the queue %s", flow.Name, a.Intent.Sent.Queue)
	}
	row, err := binding.Reader.Decode(a.sent)
	if err != nil {
		return nil, err
	}
	if row.Payload == nil || row.Payload.Command() == nil {
		return nil, queues.ErrChanged
	}
	return row.Payload.Command(), nil
}
