package classify

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
)

// The rows that stand between an effect that was not found and a replay.

func tooRecent(f *facts) string {
	return because(f.Clocks.Earliest(f.at).Before(f.quietUntil()), "The last try is so recent that it may still land.")
}

func indeterminateError(f *facts) string {
	if f.said.absent {
		return ""
	}
	matched := slices.ContainsFunc(f.Errors(), f.policy.IsIndeterminate)
	return cmp.Or(
		because(matched || f.past.Indeterminate || f.SharedRow.Indeterminate, "A try ended in an error after which the effect can still appear."),
		because(f.past.EndedUnknown && !f.policy.SendsKey, "An earlier replay has no known result, and the provider is given no key."))
}

func finalError(f *facts) string {
	last := f.LastError()
	return cmp.Or(
		because(f.State() == dossier.FailedFinal, "The application recorded a final failure."),
		because(last != "" && Matches(f.policy.Final, last), "The last error is one that a replay would only repeat."),
		because(f.lastReplyIsFinal(), "The application refused the last replay with an error that another would only repeat."))
}

// lastReplyIsFinal holds only while errors.final still has the pattern, so that removing it frees the dossier.
func (f *facts) lastReplyIsFinal() bool {
	return slices.ContainsFunc(f.policy.Final, func(pattern *regexp.Regexp) bool { return pattern.String() == f.past.FinalPattern })
}

// Matches reports whether an error matches one of a policy's patterns.
func Matches(patterns []*regexp.Regexp, text string) bool {
	return FirstMatch(patterns, text) != nil
}

// FirstMatch is the first pattern that an error matches, or nil.
func FirstMatch(patterns []*regexp.Regexp, text string) *regexp.Regexp {
	for _, pattern := range patterns {
		if pattern.MatchString(text) {
			return pattern
		}
	}
	return nil
}

func unverifiable(f *facts) string {
	if f.policy.ByParent && f.Parent == "" {
		// The provider cannot even be asked, so nothing could overrule a person's "absent".
		return `No record gives the payment that it refunds, so no refund can be looked for; map "parent" in its message too.`
	}
	switch {
	case f.said.absent:
		return mayBeRunning(f)
	case unseenTry(f) != "":
		return unseenTry(f)
	case f.evidence == dossier.Inconclusive && !f.keyProtected():
		gap := cmp.Or(f.Answer.Coverage.Gap, "the look-up does not cover the period of the tries")
		if f.NoReference {
			gap = `no record gives its reference, so it was looked up by its key; map "reference" for both intentions and messages`
		}
		return "Absence cannot be proven (" + gap + "), and the provider may not recognise the key."
	case f.policy.Local && f.Intention == nil && f.age() > f.policy.Retention:
		return "There is no intention, but one may have been purged since."
	}
	return mayBeRunning(f)
}

func blocked(f *facts) string {
	if f.Blocker != "" {
		return "Earlier dossier " + f.Blocker + " of its aggregate is not settled."
	}
	return cmp.Or(
		because(f.LaterApplied, "A later step of its aggregate has already been applied."),
		because(f.MaybeOvertaken, `A later step has been applied, but several scopes use this aggregate; `+
			`add a "scope" column to "ordering.applied".`))
}

func replayExhausted(f *facts) string {
	if f.past.Replays < f.policy.MaxReplays || !f.policy.Replays {
		return ""
	}
	return fmt.Sprintf("It has been replayed %d times, and max_replays is %d.", f.past.Replays, f.policy.MaxReplays)
}

func noCommand(f *facts) string {
	switch {
	case !f.policy.Replays:
		return `The flow has no "replay", so reprise has no way to send it.`
	case f.NeedsNoMessage:
		return ""
	case f.policy.ViaHTTP:
		return because(ToSend(f.Dossier, f.policy) == nil && (f.Intention == nil || !f.Intention.HasCommand),
			"No command is stored or archived that could be the body of a request.")
	}
	return because(len(f.Failed) == 0 && archivedMessage(f.Dossier) == nil, "No message is stored or archived for this key.")
}

func cannotRequeue(f *facts) string {
	if f.policy.Unsendable != nil {
		if why := f.policy.Unsendable(f.Dossier); why != "" {
			return "It cannot be sent as the flow's replay says: " + why + "."
		}
	}
	if !f.policy.ViaQueue || ToSend(f.Dossier, f.policy) != nil {
		return ""
	}
	last := f.past.Archived
	if len(f.Failed) > 0 {
		last = f.Failed[len(f.Failed)-1]
	}
	return "The message cannot be handed back intact: " + last.CannotRequeue + "."
}

func keyProtected(f *facts) string {
	return because(f.evidence == dossier.Inconclusive && f.keyProtected(),
		"Absence cannot be proven, but the provider will recognise the key.")
}

func effectAbsent(f *facts) string {
	return cmp.Or(
		because(f.evidence == dossier.Absent && f.said.absent, "A person checked that the effect did not happen."),
		because(f.evidence == dossier.Absent, whyAbsent(f.Answer)),
		because(f.policy.Local, "The application has no record of a success."))
}
