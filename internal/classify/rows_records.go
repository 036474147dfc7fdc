package classify

import (
	"cmp"
	"fmt"

	"github.com/reprise/reprise/internal/dossier"
)

// The rows that need only the application's own records.

func undecodable(f *facts) string {
	for _, m := range f.Failed {
		if m.Undecodable != "" {
			return fmt.Sprintf("Message %s cannot be decoded: %s.", m.Row(), m.Undecodable)
		}
	}
	return ""
}

func invalidRecord(f *facts) string {
	if f.Invalid != "" {
		return "The record cannot be trusted: " + f.Invalid + "."
	}
	return cmp.Or(
		because(f.Key == "", "It has no idempotency key, and reprise invents none."),
		because(f.Intention != nil && f.State() == "", "The intention's state is not mapped."))
}

func inFlight(f *facts) string {
	switch {
	case f.past.HeldBy != "":
		return "It is held by " + f.past.HeldBy + "."
	case len(f.Live) > 0:
		return "Live message " + f.Live[0].Row() + " has this key."
	}
	return cmp.Or(
		inOtherFlow(f),
		mayBeOutOfSight(f),
		because(fresh(f.Dossier, f.policy, f.at), "The intention is in progress and not yet stale."),
		aboutToBeRecorded(f))
}

func parameterCollision(f *facts) string {
	var seen dossier.Params
	if f.Intention != nil {
		seen = f.Intention.Params
	}
	for _, m := range f.Failed {
		if difference := differ(seen, m.Params); difference != "" {
			return fmt.Sprintf("Message %s uses this key with %s.", m.Row(), difference)
		}
		seen = seen.Or(m.Params)
	}
	return ""
}

// differ names the first value that both sides give, and give differently.
func differ(first, second dossier.Params) string {
	if first.Amount.Differs(second.Amount) {
		return fmt.Sprintf("%s instead of %s", second.Or(first).Amount, first.Or(second).Amount)
	}
	for _, pair := range [...]struct{ name, first, second string }{
		{"reference", first.Reference, second.Reference}, {"account", first.Account, second.Account},
		{"customer", first.Customer, second.Customer}, {"parent", first.Parent, second.Parent},
		{"fingerprint", first.Fingerprint, second.Fingerprint}, {"aggregate", first.Aggregate, second.Aggregate},
	} {
		if pair.first != "" && pair.second != "" && pair.first != pair.second {
			return fmt.Sprintf("%s %s instead of %s", pair.name, pair.second, pair.first)
		}
	}
	return because(first.HasSequence && second.HasSequence && first.Sequence != second.Sequence, "another sequence")
}

func partlyHandled(f *facts) string {
	if f.finishCovers() {
		return ""
	}
	// A superseded event is not done, but closing it would drop its other work just the same.
	if f.done() || superseded(f) != "" {
		for _, m := range f.Failed {
			if m.WorkLeft != "" {
				return "The effect is done, but " + m.WorkLeft + "."
			}
		}
	}
	if !f.done() {
		return ""
	}
	for _, m := range f.Failed {
		if m.Handled {
			return "The effect is done, but only some of the message's handlers have succeeded."
		}
		// When reprise wrote the success, updated_at still dates from before it.
		// After a call to "finish", it dates that call, and says nothing of the message.
		if f.State() == dossier.Succeeded && f.Intention.HasUpdatedAt && f.past.FinishTries == 0 &&
			mayHaveFailedAfter(m, f.Intention) && m.FailedAt.After(f.past.ConvergedAt) {
			return "The effect is done, but the message failed then or afterwards, so other work is left."
		}
	}
	return ""
}

func resumeDecided(f *facts) string {
	return because(f.said.resume && EffectIsGuarded(f.Dossier, f.policy) &&
		partlyHandled(f) != "" && f.policy.Replays && ToSend(f.Dossier, f.policy) != nil,
		"The effect is done, and a person decided to let the handler finish the rest.")
}

func alreadySucceeded(f *facts) string {
	return because(f.succeededLocally(), "The application has recorded its success.")
}

func superseded(f *facts) string {
	// Two events can have one sequence, as when it is a date in seconds. The one that failed is not the one applied.
	failed := f.State() == dossier.FailedRetryable || f.State() == dossier.FailedFinal
	return because(f.policy.Local && f.Applied && (f.LaterApplied || !failed), "Its aggregate has applied this sequence or a later one.")
}
