// Package call makes one request to the application, or runs one of its commands, with a dossier's values
// in place of the placeholders. It never uses a shell and never tries twice.
package call

import (
	"context"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
)

const (
	// maxAnswerBytes is how much of an answer is searched for errors.
	maxAnswerBytes = 64 << 10
	// MaxOutputBytes is how much a call may print or reply before it counts as a flood.
	MaxOutputBytes = 16 << 20
	// shownBytes is how much of a failed call's answer people see.
	shownBytes = 200
)

// Input is what one dossier gives to a call.
type Input struct {
	Values Values
	// Body is the body of a request whose configuration has none.
	Body []byte
	// Traceparent is a W3C trace context to pass on, or "".
	Traceparent string
	// Dir is where a command runs.
	Dir string
	// StopFlood ends a call whose answer passes MaxOutputBytes. Without it, the call goes on, and the rest is dropped.
	StopFlood bool
}

// Answer is what came of a call that may have reached the application.
type Answer struct {
	// Summary says in our own words what happened, such as "the application answered 503".
	Summary string
	// Text is the start of the reply's body, or of the command's output. It can quote a customer.
	Text string
	// OK means a 2xx, or the exit status 0.
	OK bool
	// Status is the reply's HTTP status. It is 0 for a command, and for a reply that was lost.
	Status int
	// Exited means that a command ended by itself.
	Exited bool
}

// String is the summary, followed by the start of the answer if the call failed.
func (a Answer) String() string {
	text := strings.Join(strings.Fields(a.Text), " ")
	if a.OK || text == "" {
		return a.Summary
	}
	if len(text) > shownBytes {
		text = strings.ToValidUTF8(text[:shownBytes], "") + "…"
	}
	return a.Summary + ": " + dossier.CleanError(text)
}

// Prepared is a call whose values have all been checked.
type Prepared struct {
	timeout time.Duration
	make    func(context.Context) (Answer, error)
}

// Prepare fills in a call. It does no I/O.
func Prepare(settings *config.Call, input Input) (*Prepared, error) {
	prepared := &Prepared{timeout: time.Duration(settings.Timeout)}
	if settings.Via == config.ViaCommand {
		command, err := newCommand(settings, input)
		prepared.make = command.run
		return prepared, err
	}
	request, err := newRequest(settings, input)
	prepared.make = request.send
	return prepared, err
}

// Make makes the call, once, within its timeout. It returns an error only when the call certainly did
// not reach the application.
func (p *Prepared) Make(ctx context.Context) (Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	return p.make(ctx)
}
