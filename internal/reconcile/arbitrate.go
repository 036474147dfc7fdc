package reconcile

import (
	"cmp"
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
func Arbitrate(ctx context.Context, view *preview.View, cases []*preview.Case, asked dossier.Decision) (Work, error) {
	var work Work
	for _, c := range cases {
		changes, objection, err := arbitrateOne(ctx, view, c, asked)
		if err != nil {
			return work, err
		}
		if objection != "" {
			work.leave(c, audit.Decide, dossier.OutcomeFailed, "refused: "+objection)
			continue
		}
		work.Changes = append(work.Changes, changes...)
	}
	return work, nil
}

// arbitrateOne lists the changes that record a decision on one case, unless there is an objection to it.
func arbitrateOne(
	ctx context.Context, view *preview.View, c *preview.Case, decision dossier.Decision,
) (changes []change.Change, objection string, err error) {
	if why := Objection(c, decision.Ruling); why != "" {
		return nil, why, nil
	}
	if c.IsOrphan() && (decision.Ruling == dossier.RulingProduced || decision.Ruling == dossier.RulingNotOurs) {
		decision.ExternalID = cmp.Or(decision.ExternalID, c.Key)
	}
	switch decision.Ruling {
	case dossier.RulingReopen:
		return reopen(ctx, view, c, decision)
	case dossier.RulingReplace:
		return replace(ctx, view, c, decision)
	case dossier.RulingProduced:
		return produced(ctx, view, c, decision)
	case dossier.RulingAbsent:
		decision.Objects = lookAlikeIDs(c)
	case dossier.RulingNotOurs:
		decision.Objects, objection = toDisown(c, decision.ExternalID)
	}
	return []change.Change{decide(c, decision)}, objection, nil
}

// decide is the change that records a decision, and closes the dossier if the decision does.
func decide(c *preview.Case, decision dossier.Decision) change.Change {
	decision.Version = dossier.DecisionVersion
	ch := change.New(c, audit.Decide)
	ch.Intent.Decision = &decision
	ch.Intent.Close = decision.Ruling.Closes()
	// A failure is written only where no effect is in sight; otherwise the decision alone closes the dossier.
	givesUp := decision.Ruling == dossier.RulingAbandon || decision.Ruling == dossier.RulingReplace
	if givesUp && noEffectInSight(c) && c.Invalid == "" && c.State() != dossier.Succeeded {
		ch.Set(dossier.FailedFinal)
	}
	return ch
}

func noEffectInSight(c *preview.Case) bool {
	evidence := c.Verdict.Evidence
	return evidence != dossier.Unreachable && evidence != dossier.Produced &&
		len(classify.Effects(&c.Dossier)) == 0 && len(c.LostEffects()) == 0
}

// replace closes a dossier, and notes on its successor what that one replaces.
func replace(
	ctx context.Context, view *preview.View, c *preview.Case, decision dossier.Decision,
) (changes []change.Change, objection string, err error) {
	if decision.By == c.Key {
		return nil, "a key cannot replace itself", nil
	}
	stub := c.Flow.Stub(dossier.ID{Flow: c.ID.Flow, Scope: c.Scope, Key: decision.By})
	successor, err := view.Refresh(ctx, []*preview.Case{stub}, nil)
	if err != nil {
		return nil, "", err
	}
	note := dossier.Decision{Ruling: dossier.RulingNote, Replaces: c.Name(), Reason: decision.Reason}
	return []change.Change{decide(c, decision), decide(successor[0], note)}, "", nil
}

// produced puts the id that a person gives to the provider, and to the other dossiers.
func produced(
	ctx context.Context, view *preview.View, c *preview.Case, decision dossier.Decision,
) (changes []change.Change, objection string, err error) {
	// An effect that only this id reveals becomes part of the case, so that the decision is bound to it.
	revealed := *c
	if !c.Flow.Local() {
		revealed.Answer = view.AskAbout(ctx, c, decision.ExternalID)
		objection = contradiction(&revealed, decision.ExternalID)
	}
	objection = cmp.Or(objection, pointless(c, revealed.Answer, decision))
	if objection == "" && !c.Flow.Local() && !isBatchWithRoom(c, decision.ExternalID) {
		objection, err = takenByAnother(ctx, view, c, decision.ExternalID)
	}
	return []change.Change{decide(&revealed, decision)}, objection, err
}

// contradiction says how the provider's answer rules out that an id is the case's effect, or returns "".
func contradiction(c *preview.Case, id string) string {
	evidence := evidenceOf(c)
	effects := classify.Effects(&c.Dossier)
	switch {
	case slices.Contains(c.Past().Disowned, id):
		return `a person has said that ` + id + ` is not its effect; record "reopen" first`
	case evidence == dossier.Inconclusive || evidence == dossier.Unreachable:
		return ""
	case evidence != dossier.Produced && evidence != dossier.Reversed:
		return "the provider's evidence is " + string(evidence)
	case !slices.ContainsFunc(effects, func(e dossier.Effect) bool { return e.ID == id }):
		return "the provider shows effect " + effects[0].ID + ", not " + id
	}
	return ""
}

// isBatchWithRoom reports whether an id is of a row that books several transfers, and still has room for the case's.
// It is the one kind of object that several dossiers may name.
func isBatchWithRoom(c *preview.Case, id string) bool {
	return slices.ContainsFunc(c.Answer.LookAlikes, func(o dossier.LookAlike) bool {
		return o.ID == id && o.Resemblance == dossier.InBatch && o.Amount.Differs(c.Amount)
	})
}

// takenByAnother says which other dossier of the provider has this effect, by its row or by a decision, or returns "".
func takenByAnother(ctx context.Context, view *preview.View, c *preview.Case, id string) (string, error) {
	var objection string
	selection := preview.Selection{ID: id}
	for _, flow := range view.Flows {
		if flow.Provider == c.Flow.Provider {
			selection.Flows = append(selection.Flows, flow.Name)
		}
	}
	// Only the rows are needed, so the filter keeps nothing for the provider to be asked about.
	selection.Only = func(other *preview.Case) bool {
		sameKey := other.Key == c.Key && other.Scope == c.Scope
		if !sameKey && other.State() != dossier.FailedFinal && other.ClaimedID() == id {
			objection = id + " is already the effect of key " + other.Name()
		}
		return false
	}
	selection, _ = view.UsableFlows(ctx, selection)
	_, err := view.Judge(ctx, selection)
	return objection, err
}

// reopen withdraws decisions, and undoes what those that closed the dossier did.
func reopen(
	ctx context.Context, view *preview.View, c *preview.Case, decision dossier.Decision,
) (changes []change.Change, objection string, err error) {
	attempts, err := view.AttemptsOn(ctx, c)
	if err != nil {
		return nil, "", err
	}
	for _, withdrawn := range toWithdraw(c) {
		decision.Withdraws = append(decision.Withdraws, withdrawn.Attempt)
	}
	ch := decide(c, decision)
	for _, a := range slices.Backward(attempts) {
		if !slices.Contains(decision.Withdraws, a.Number) || !a.Intent.Close {
			continue
		}
		if why := addUndo(&ch, a); why != "" {
			return nil, "", errors.New("cannot reopen " + c.Name() + ": " + why)
		}
	}
	return []change.Change{ch}, "", nil
}
