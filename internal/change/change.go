// Package change takes every change to a dossier through the same five steps: claim, look again,
// act, follow, settle. It also holds the brakes and the recovery of runs that died.
package change

import (
	"context"
	"errors"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// Engine is everything that can write. It is safe for concurrent use.
type Engine struct {
	Sources *preview.Sources
	Journal *audit.Journal
	DB      sqldb.DB
	// Dir is where the commands of "via: command" run.
	Dir     string
	Records map[*preview.Flow]*intentions.Writer
	Queues  map[*preview.Binding]Queue
}

// Queue is a queue's writer with its database.
type Queue struct {
	DB     sqldb.DB
	Writer queues.Writer
}

// Check refuses a journal that is not migrated, and a standby.
func (e *Engine) Check(ctx context.Context) error {
	if err := e.Journal.Writable(ctx); err != nil {
		return err
	}
	tx, err := e.DB.Begin(ctx)
	if err == nil {
		tx.Rollback(ctx)
	}
	return err
}

// Change is what to do to one dossier, with the case that it relies on.
type Change struct {
	Case *preview.Case
	// Intent holds the action and its details. The engine adds the before-state and the archive.
	Intent audit.Intent
}

// Result is how a change ended.
type Result struct {
	Before  *preview.Case
	After   *preview.Case // nil when the rows could not be read
	Action  audit.Action
	Outcome dossier.Outcome
	Detail  string
	// Sent means that the application may have received the command.
	Sent bool
	// Again means that the change was skipped only because its turn came too late: it may be tried afresh.
	Again bool
}

// ErrInterrupted is the reason for stopping after a signal.
var ErrInterrupted = errors.New("interrupted")

// New starts a change on a case.
func New(c *preview.Case, action audit.Action) Change {
	return Change{Case: c, Intent: audit.Intent{Action: action, Params: c.Params, FirstTry: c.FirstTry, LastTry: c.LastTry, Before: snapshot(c)}}
}

// Set adds a move to state, if the flow allows it and the intention is not there yet.
// It reports whether the intention ends up in that state.
func (ch *Change) Set(state dossier.State) bool {
	c := ch.Case
	if c.Intention == nil || c.State() == state {
		return c.State() == state
	}
	statements, allowed := c.Flow.Intentions.Writes[state]
	if allowed {
		ch.Intent.State, ch.Intent.Statements = state, len(statements) > 0
	}
	return allowed
}

// Succeed adds the move to succeeded, with the provider's id, and reports whether the success ends up recorded.
func (ch *Change) Succeed() bool {
	c := ch.Case
	if c.Intention == nil {
		return true
	}
	if !ch.Set(dossier.Succeeded) {
		return false
	}
	id := ""
	if effects := classify.Effects(&c.Dossier); len(effects) == 1 {
		id = effects[0].ID
	} else if decision := c.Standing(); decision != nil && decision.Ruling == dossier.RulingProduced {
		id = decision.ExternalID
	}
	// A success that the application recorded keeps its id, and gets one only through a mapped column.
	_, allowed := c.Flow.Intentions.Writes[dossier.Succeeded]
	fillsGap := allowed && c.Intention.ExternalID == "" && c.Flow.Intentions.Columns["external_id"] != ""
	if id != "" && (ch.Intent.State != "" || fillsGap) {
		ch.Intent.ExternalID = id
	}
	return true
}

// Converge is the change that finishes a converged dossier. It reports false when the flow may
// not write succeeded: the message must then stay.
func Converge(c *preview.Case) (Change, bool) {
	ch := New(c, audit.Converge)
	ch.Intent.Close = c.Verdict.Code == dossier.Superseded || ch.Succeed()
	return ch, ch.Intent.Close
}

// Send is the change that replays a replayable dossier.
func Send(c *preview.Case) Change {
	ch := New(c, audit.Send)
	ch.Intent.Via = c.Flow.Replay.Via
	if c.Verdict.Code == dossier.ResumeDecided {
		ch.Succeed() // the application's guard then skips the effect
	} else {
		ch.Set(dossier.FailedRetryable) // the application's guard then lets it run
	}
	return ch
}

func snapshot(c *preview.Case) audit.Snapshot {
	s := audit.Snapshot{Messages: []string{}, Evidence: c.Verdict.Evidence, Effects: c.Answer.Effects,
		Class: c.Verdict.Class, Code: c.Verdict.Code}
	if in := c.Intention; in != nil {
		s.State = in.State
		s.Stored = in.Stored
		if !in.ExternalIDNull {
			s.ExternalID = &in.ExternalID
		}
	}
	for _, m := range c.Failed {
		s.Messages = append(s.Messages, m.Row())
	}
	for _, m := range c.Live {
		s.Live = append(s.Live, m.Row())
	}
	return s
}
