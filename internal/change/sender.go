package change

import (
	"context"

	"github.com/reprise/reprise/internal/config"
)

// Sender carries one attempt's command to the application.
type Sender interface {
	// Prepare does the part that belongs in the transaction, after the intention is written.
	// It may be rolled back and repeated.
	Prepare(ctx context.Context, tx *Tx) error
	// Send follows the commit, once, and must never try again by itself. It returns an error only
	// when the command certainly did not leave: a lost reply is a Reply.
	// It is not called on a route whose commit is the send.
	Send(ctx context.Context) (Reply, error)
}

// Reply is what the application said to a send. It hints at how long to follow, and is never the result.
type Reply struct {
	// Summary says what happened, such as "the application answered 503", with the start of a failure's text.
	Summary string
	// Handled means that the application's handler was seen to run to its end, and end well.
	Handled bool
	// Lost means that a broker gave no reply to the hand-back, which may have happened, or may yet.
	Lost bool
	// Refused means that the application has said that it failed, so there is nothing to wait for.
	Refused bool
	// CommandFailed means that a command ended by itself, with an error. It may have done its work first.
	CommandFailed bool
	// Indeterminate means that the reply passed on an error after which the effect can still appear.
	Indeterminate bool
	// FinalPattern is the pattern of errors.final that the reply matched, or "".
	FinalPattern string
}

// route is one way of sending. The rest of the engine reads its fields, and never its name.
type route struct {
	// newSender runs before anything is changed. It can refuse what cannot be sent.
	newSender func(context.Context, *Run, *attempt) (Sender, error)
	// sentByCommit means that Prepare hands the message back, so that the commit is the send.
	sentByCommit bool
	// handsBack means that reprise itself moves the message to the live queue. So it can be taken back,
	// and a message that is found untouched proves that nothing was sent.
	handsBack bool
	// usesMessageRow means that the message leaves the failure queue when it is sent. If it is then in
	// no queue, a worker has finished with it.
	usesMessageRow bool
	// expires means that the workers are given a copy, which is dropped or dead-lettered if they do not take it in time.
	expires bool
}

// routes gives the route of each "via".
var routes = map[string]*route{
	config.ViaQueue:   {newSender: newQueueSender, sentByCommit: true, handsBack: true, usesMessageRow: true},
	config.ViaCommand: {newSender: newCommandSender, usesMessageRow: true},
	config.ViaHTTP:    {newSender: newHTTPSender},
}

// messageIsQueued is false when the message to send is only in the archive.
func (a *attempt) messageIsQueued() bool {
	return a.originals[a.Intent.Sent.Row()] != nil
}

// ensureQueued brings the message to send back from the archive, unless it is in the failure queue.
func (t *Tx) ensureQueued(ctx context.Context, a *attempt) error {
	if a.messageIsQueued() {
		return nil
	}
	restored, err := t.restore(ctx, a.now.Flow, *a.Intent.Sent, a.message)
	if err != nil {
		return err
	}
	a.message = restored
	return nil
}
