package change

import (
	"context"

	"github.com/reprise/reprise/internal/call"
)

// commandSender runs one of the application's own commands, such as its retry for one message.
type commandSender struct {
	attempt *attempt
	input   call.Input
}

func newCommandSender(ctx context.Context, r *Run, a *attempt) (Sender, error) {
	input, err := r.callInput(ctx, a.now, &a.now.Flow.Replay.Call)
	if err != nil {
		return nil, err
	}
	sender := commandSender{attempt: a, input: input}
	// What cannot be sent is refused now, before anything has changed.
	_, err = sender.command()
	return sender, err
}

// command fills in the placeholders. The failed row's columns come before the intention's.
func (s commandSender) command() (*call.Prepared, error) {
	for _, cell := range s.attempt.message {
		if !call.NamesDossier(cell.Name) {
			s.input.Values[cell.Name] = string(cell.Value)
		}
	}
	return call.Prepare(&s.attempt.now.Flow.Replay.Call, s.input)
}

// Prepare makes sure that the command will find its message, if it has one, in the failure queue.
func (s commandSender) Prepare(ctx context.Context, tx *Tx) error {
	if s.attempt.Intent.Sent == nil {
		return nil
	}
	return tx.ensureQueued(ctx, s.attempt)
}

func (s commandSender) Send(ctx context.Context) (Reply, error) {
	// A message that Prepare brought back from the archive may have a new id.
	command, err := s.command()
	if err != nil {
		return Reply{}, err
	}
	answer, err := command.Make(ctx)
	if err != nil {
		return Reply{}, err
	}
	c := s.attempt.now
	reply := replyTo(c.Flow, answer)
	reply.CommandFailed = answer.Exited && !answer.OK
	// A command that names a message may only have queued it, or not found it.
	reply.Handled = answer.OK && c.NeedsNoMessage
	return reply, nil
}
