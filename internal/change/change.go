package change

import (
	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// Change is what to do to one dossier, with the case that it relies on.
type Change struct {
	Case *preview.Case
	// Intent holds the action and its details. The engine adds what it archives.
	Intent audit.Intent
}

// New starts a change on a case.
func New(c *preview.Case, action audit.Action) Change {
	return Change{
		Case: c,
		Intent: audit.Intent{
			Action:   action,
			Params:   c.Params,
			FirstTry: c.FirstTry,
			LastTry:  c.LastTry,
			Before:   snapshot(c),
		},
	}
}

// Converge is the change that ends a converged dossier, or starts its flow's "finish". It reports false
// when the flow may not write succeeded: the message must then stay.
func Converge(c *preview.Case) (Change, bool) {
	if !c.OwesFinish() {
		return recording(c)
	}
	ch := New(c, audit.Converge)
	if c.Flow.Finish.Calls() {
		// What is left to record is known only after the call.
		ch.Intent.Finish = c.Flow.Finish.Via
		return ch, true
	}
	// The message stays, for replay to hand back.
	allowed := ch.Succeed()
	return ch, allowed
}

// recording is the change that records a dossier as done, and closes its messages.
func recording(c *preview.Case) (Change, bool) {
	ch := New(c, audit.Converge)
	if c.Alone().Code == dossier.Superseded {
		// The event did not succeed. It is only no longer needed, so its state stays.
		ch.Intent.Close = true
	} else {
		ch.Intent.Close = ch.Succeed()
	}
	return ch, ch.Intent.Close
}

// Send is the change that replays a dossier. The engine refuses it unless the dossier is replayable.
func Send(c *preview.Case) Change {
	ch := New(c, audit.Send)
	if c.Flow.Replay != nil {
		ch.Intent.Via = c.Flow.Replay.Via
	}
	if resumes(c.Verdict.Code) {
		ch.Succeed() // the application's guard then skips the effect
	} else {
		ch.Set(dossier.FailedRetryable) // the application's guard then lets it run
	}
	return ch
}

// resumes reports whether a send under this code is for the work that follows an effect that is done.
func resumes(code dossier.Code) bool {
	return code == dossier.ResumeDecided || code == dossier.WorkLeft
}

// Set adds a move to state, if the flow allows it and the intention is not there yet.
// It reports whether the intention ends up in that state.
func (ch *Change) Set(state dossier.State) bool {
	c := ch.Case
	if c.State() == state {
		return true
	}
	if c.Intention == nil {
		return false
	}
	statements, allowed := c.Flow.Intentions.Writes[state]
	if allowed {
		ch.Intent.State = state
		ch.Intent.Statements = len(statements) > 0
	}
	return allowed
}

// Succeed adds the move to succeeded, with the provider's id. It reports whether the success ends up recorded.
func (ch *Change) Succeed() bool {
	c := ch.Case
	if c.Intention == nil {
		return true
	}
	if !ch.Set(dossier.Succeeded) {
		return false
	}
	// A success that the application recorded keeps its id, and gets one only through a mapped column.
	_, mayWrite := c.Flow.Intentions.Writes[dossier.Succeeded]
	lacksID := c.Intention.ExternalID == "" && c.Flow.Intentions.Columns["external_id"] != ""
	if ch.Intent.State != "" || (mayWrite && lacksID) {
		ch.Intent.ExternalID = effectID(c)
	}
	return true
}

// effectID is the id of the dossier's one effect, from the provider or else from a person, or "".
func effectID(c *preview.Case) string {
	if effects := classify.Effects(&c.Dossier); len(effects) == 1 {
		return effects[0].ID
	}
	if decision := c.Said(dossier.RulingProduced); decision != nil {
		return decision.ExternalID
	}
	return ""
}

// snapshot is what the journal keeps of a case, before and after a change.
func snapshot(c *preview.Case) audit.Snapshot {
	s := audit.Snapshot{
		Messages: []string{},
		Evidence: c.Verdict.Evidence,
		Effects:  c.Answer.Effects,
		Class:    c.Verdict.Class,
		Code:     c.Verdict.Code,
	}
	if intention := c.Intention; intention != nil {
		s.State = intention.State
		s.Stored = intention.Stored
		if !intention.ExternalIDNull {
			s.ExternalID = &intention.ExternalID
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
