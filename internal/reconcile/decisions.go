package reconcile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// This file is the one place that says which decisions are allowed on a dossier.

// Rulings lists the decisions that a person can record.
var Rulings = []dossier.Ruling{
	dossier.RulingProduced, dossier.RulingAbsent, dossier.RulingNotOurs, dossier.RulingAbandon, dossier.RulingReplace,
	dossier.RulingCompensated, dossier.RulingResume, dossier.RulingNote, dossier.RulingReopen,
}

// Objection says why a ruling cannot apply to a case, whatever id comes with it, or returns "".
func Objection(c *preview.Case, ruling dossier.Ruling) string {
	switch {
	case ruling == dossier.RulingNote:
		return ""
	case len(c.Live) > 0 || c.Past().HeldBy != "":
		return "it is in flight, so its facts are about to change: " + c.Verdict.Why
	case ruling == dossier.RulingReopen && len(toWithdraw(c)) == 0:
		return "no decision stands on it"
	case ruling == dossier.RulingReopen:
		return ""
	case c.Ruling().Closes():
		return `a decision has closed it; record "reopen" first`
	}
	switch ruling {
	case dossier.RulingProduced:
		return objectionToProduced(c)
	case dossier.RulingAbsent:
		return objectionToAbsent(c)
	case dossier.RulingNotOurs:
		return objectionToNotOurs(c)
	case dossier.RulingResume:
		return objectionToResume(c)
	case dossier.RulingReplace:
		return objectionToReplace(c)
	case dossier.RulingCompensated:
		if evidence := evidenceOf(c); evidence == dossier.Absent || evidence == dossier.Refused {
			return "the evidence is " + string(evidence) + ", so there is no effect to compensate"
		}
	}
	return ""
}

// evidenceOf is what the provider shows, leaving decisions aside.
func evidenceOf(c *preview.Case) dossier.Evidence {
	return classify.Evidence(&c.Dossier, &c.Flow.Policy)
}

func brokenRecord(c *preview.Case) string {
	if c.Key == "" || c.Invalid != "" {
		return "its record must be fixed first: " + c.Verdict.Why
	}
	return ""
}

func objectionToProduced(c *preview.Case) string {
	if c.Flow.Relay {
		return `only the relay records a delivery; "abandon" closes an event that the receiver already has`
	}
	return brokenRecord(c)
}

func objectionToAbsent(c *preview.Case) string {
	if why := brokenRecord(c); why != "" {
		return why
	}
	if effects := classify.Effects(&c.Dossier); len(effects) > 0 {
		return fmt.Sprintf("the provider shows effect %s as %s", effects[0].ID, effects[0].Evidence)
	}
	if c.State() == dossier.Succeeded {
		return "the application has recorded a success; correct its row first"
	}
	return cmp.Or(effectMayExist(c), pointless(c, c.Answer, absentDecision(c)))
}

func objectionToReplace(c *preview.Case) string {
	evidence := evidenceOf(c)
	if evidence == dossier.Produced || evidence == dossier.Pending || evidence == dossier.Unreachable {
		return "the evidence is " + string(evidence) + ", so a new intention could cause a second effect"
	}
	if produced := c.Past().Last(dossier.RulingProduced); produced != nil && evidence != dossier.Reversed {
		return produced.Author + " checked that the effect exists, so a new intention could cause a second effect"
	}
	return effectMayExist(c)
}

// effectMayExist objects to a decision that rests on there being no effect, when nobody can know that.
func effectMayExist(c *preview.Case) string {
	if why := classify.MayStillLand(&c.Dossier, &c.Flow.Policy, c.At); why != "" {
		return "a try can still land, so nobody can know yet that it has no effect: " + why
	}
	if lost := c.LostEffects(); len(lost) > 0 && c.Answer.Reached() {
		return "the journal knows of effect " + lost[0] + `; if that is another's, decide "not-ours" first`
	}
	return ""
}

func objectionToNotOurs(c *preview.Case) string {
	switch {
	case c.Flow.Local():
		return "the flow has no provider, so there is no object to disown"
	case evidenceOf(c) == dossier.Unreachable:
		return cmp.Or(brokenRecord(c), "its look-up failed, so there is no telling which objects it has")
	case len(c.Answer.LookAlikes) == 0 && len(c.Answer.Effects) == 0 && len(c.LostEffects()) == 0:
		return "it has no look-alike and no effect to disown"
	}
	return ""
}

func objectionToResume(c *preview.Case) string {
	switch {
	case c.Verdict.Code == dossier.FinishFailed && c.Past().FinishTries > 0:
		return "" // it allows new tries to finish
	case c.Verdict.Code != dossier.PartlyHandled:
		return "resume is only for partly-handled, or a finish that has failed, and it is " + string(c.Verdict.Code)
	case c.Bundle() != nil && c.Said(dossier.RulingResume) == nil:
		return classify.WhyNotResumable(c.Items(), &c.Flow.Policy)
	case c.Flow.Replay == nil || classify.ToSend(&c.Dossier, &c.Flow.Policy) == nil:
		return "it has no message that this flow can send"
	case c.Intention == nil:
		return "it has no intention that could say succeeded, so its handler could make the effect again"
	case !classify.EffectIsGuarded(&c.Dossier, &c.Flow.Policy):
		return `its row does not say succeeded, so its handler could make the effect again; ` +
			`correct the row, or list succeeded under "writes"`
	}
	return pointless(c, c.Answer, dossier.Decision{Ruling: dossier.RulingResume})
}

// pointless refuses a decision after which the verdict would be the same. answer is the one that it would rest on.
func pointless(c *preview.Case, answer dossier.Answer, decision dossier.Decision) string {
	decided := c.Dossier
	decided.Answer = answer
	decision.Version = dossier.DecisionVersion
	decision.At = c.Clocks.Latest(c.At)
	decision.Facts = decided.Facts()
	decision.Params = c.Params
	decision.Effects = answer.Effects
	history := *c.Past()
	history.Decisions = append(slices.Clone(history.Decisions), &decision)
	history.LastState = c.State()
	decided.History = &history

	// Both leave the aggregate aside, since no decision changes what it shows.
	before := classify.Classify(&c.Dossier, classify.Neighbours{}, &c.Flow.Policy, c.At)
	after := classify.Classify(&decided, classify.Neighbours{}, &c.Flow.Policy, c.At)
	if after.Code != before.Code {
		return ""
	}
	return "it would change nothing, since the dossier would stay " + string(after.Code) + ": " + after.Why
}

// absentDecision answers for the look-alikes that the person was shown, and for no later one.
func absentDecision(c *preview.Case) dossier.Decision {
	return dossier.Decision{Ruling: dossier.RulingAbsent, Objects: lookAlikeIDs(c)}
}

func lookAlikeIDs(c *preview.Case) []string {
	var ids []string
	for _, lookAlike := range c.Answer.LookAlikes {
		ids = append(ids, lookAlike.ID)
	}
	return ids
}

// toDisown lists what "not-ours" covers: the named object, or else the look-alikes. Or it says why it cannot apply.
func toDisown(c *preview.Case, named string) (ids []string, objection string) {
	lookAlikes := lookAlikeIDs(c)
	if named == "" && len(lookAlikes) == 0 {
		return nil, "it has no look-alike; to disown an effect, name it with --external-id"
	}
	if named == "" {
		return lookAlikes, ""
	}
	shown := slices.IndexFunc(c.Answer.Effects, func(e dossier.Effect) bool { return e.ID == named })
	known := shown >= 0 || slices.Contains(lookAlikes, named) || slices.Contains(c.LostEffects(), named)
	switch {
	case shown >= 0 && c.Answer.Effects[shown].ByKey:
		return nil, "the provider says that " + named + " was made with this very key"
	case slices.Contains(c.Past().Disowned, named):
		return nil, "it would change nothing, since " + named + " is disowned already"
	case !known && !c.Answer.MoreLookAlikes:
		return nil, "it would change nothing, since " + named + " is neither its effect nor one of its look-alikes"
	}
	return []string{named}, ""
}

// toWithdraw lists, newest first, what "reopen" withdraws: every decision that closed the dossier, or else the last
// one that still bears on it.
func toWithdraw(c *preview.Case) []*dossier.Decision {
	var closings []*dossier.Decision
	var last *dossier.Decision
	for _, decision := range slices.Backward(c.Past().Decisions) {
		// A lapsed "produced" is still a doubt.
		bears := c.Stands(decision) || decision.Ruling == dossier.RulingProduced
		switch {
		case decision.Ruling.Closes():
			closings = append(closings, decision)
		case last == nil && bears && (c.Open || c.IsOrphan()) && decision.Ruling != dossier.RulingReopen:
			last = decision
		}
	}
	if len(closings) > 0 || last == nil {
		return closings
	}
	return []*dossier.Decision{last}
}

// Allowed lists the rulings that are worth offering for a case.
func Allowed(c *preview.Case) []dossier.Ruling {
	return slices.DeleteFunc(slices.Clone(Rulings), func(ruling dossier.Ruling) bool {
		return WhyNotOffered(c, ruling) != ""
	})
}

// WhyNotOffered says why Allowed leaves a ruling out, or returns "".
func WhyNotOffered(c *preview.Case, ruling dossier.Ruling) string {
	why := Objection(c, ruling)
	if why == "" && ruling == dossier.RulingProduced && !producedMayHelp(c) {
		return "whichever effect it named, the dossier would stay " + string(c.Verdict.Code)
	}
	return why
}

// producedMayHelp reports whether some id that a person could give would change the verdict.
func producedMayHelp(c *preview.Case) bool {
	effects := classify.Effects(&c.Dossier)
	if len(effects) == 0 {
		return evidenceOf(c) != dossier.Unreachable
	}
	return slices.ContainsFunc(effects, func(e dossier.Effect) bool {
		return pointless(c, c.Answer, dossier.Decision{Ruling: dossier.RulingProduced, ExternalID: e.ID}) == ""
	})
}
