package reconcile

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// Arbitrate lists the changes that record a decision on the cases. A refusal is a failed result.
func Arbitrate(ctx context.Context, view *preview.View, cases []*preview.Case, decision dossier.Decision) (Work, error) {
	var work Work
	for _, c := range cases {
		why := Objection(c, decision.Ruling)
		if why == "" && decision.Ruling == dossier.RulingProduced && !c.Flow.Local() {
			why = contradiction(ctx, view, c, decision.ExternalID)
		}
		if why == "" && decision.By == c.Key && c.Key != "" {
			why = "a key cannot replace itself"
		}
		if why != "" {
			work.leave(c, audit.Decide, dossier.OutcomeFailed, "refused: "+why)
			continue
		}
		ch := decide(c, decision)
		if decision.Ruling == dossier.RulingReopen {
			if err := reopen(ctx, view.Journal, &ch); err != nil {
				return work, err
			}
		}
		work.Changes = append(work.Changes, ch)
		if decision.Ruling == dossier.RulingReplace {
			successor, err := view.Refresh(ctx, []*preview.Case{c.Flow.Stub(dossier.ID{Flow: c.ID.Flow, Scope: c.Scope, Key: decision.By})}, nil)
			if err != nil {
				return work, err
			}
			work.Changes = append(work.Changes, decide(successor[0], dossier.Decision{Ruling: dossier.RulingNote, Replaces: c.Name()}))
		}
	}
	return work, nil
}

// contradiction puts the id that a person gives to the provider. An effect that only this id
// reveals becomes part of the case, so that the decision is bound to it.
func contradiction(ctx context.Context, view *preview.View, c *preview.Case, externalID string) string {
	probe := c.Dossier
	probe.Answer = view.AskAbout(ctx, c, externalID)
	evidence := classify.Evidence(&probe, &c.Flow.Policy)
	effects := classify.Effects(&probe)
	switch {
	case evidence == dossier.Inconclusive || evidence == dossier.Unreachable:
		return ""
	case evidence != dossier.Produced:
		return "the provider's evidence is " + string(evidence)
	case !slices.ContainsFunc(effects, func(e dossier.Effect) bool { return e.ID == externalID }):
		return "the provider shows effect " + effects[0].ID + ", not " + externalID
	}
	c.Answer = probe.Answer
	return ""
}

func decide(c *preview.Case, decision dossier.Decision) change.Change {
	ch := change.New(c, audit.Decide)
	ch.Intent.Decision, ch.Intent.Close = &decision, decision.Ruling.Closes()
	// A failure is written only where no effect is in sight; otherwise the decision alone closes the dossier.
	unproduced := len(classify.Effects(&c.Dossier)) == 0 && c.Verdict.Evidence != dossier.Unreachable && c.Verdict.Evidence != dossier.Produced
	if ch.Intent.Close && decision.Ruling != dossier.RulingCompensated && unproduced && c.Invalid == "" && c.State() != dossier.Succeeded {
		ch.Set(dossier.FailedFinal)
	}
	return ch
}

// reopen adds the undoing of what a closing decision did.
func reopen(ctx context.Context, journal *audit.Reader, ch *change.Change) error {
	if !ch.Case.Ruling().Closes() {
		return nil
	}
	attempts, err := journal.AttemptsOn(ctx, ch.Case.ID)
	if err != nil {
		return err
	}
	for _, a := range slices.Backward(attempts) {
		if a.Outcome == dossier.OutcomeSucceeded && a.Intent.Decision != nil && a.Intent.Decision.Ruling.Closes() {
			if why := undo(ch, a); why != "" {
				return errors.New("cannot reopen " + ch.Case.Name() + ": " + why)
			}
			break
		}
	}
	return nil
}
