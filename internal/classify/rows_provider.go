package classify

import (
	"slices"

	"github.com/reprise/reprise/internal/dossier"
)

// The rows that weigh the provider's answer.

func providerUnreachable(f *facts) string {
	switch {
	case f.evidence != dossier.Unreachable:
		return ""
	case f.Answer.Failed() && f.said.closing != nil:
		return f.said.closing.Author + " closed it, but the look-up that would show a late effect failed: " +
			f.Answer.Coverage.Failure + "."
	case f.Answer.Failed():
		return "The look-up failed: " + f.Answer.Coverage.Failure + "."
	}
	return "The provider gave no answer that could be understood."
}

func effectReversed(f *facts) string {
	return because(f.evidence == dossier.Reversed, "The effect was produced, then refunded or disputed.")
}

func stateConflict(f *facts) string {
	if why := lostEffect(f); why != "" {
		return why
	}
	missing := f.evidence == dossier.Absent || f.evidence == dossier.Refused
	foreign := slices.IndexFunc(f.effects, func(e dossier.Effect) bool {
		return e.Reference != "" && e.Reference != f.Reference && !e.ByKey && !f.vouchedFor(e)
	})
	switch {
	case f.evidence == dossier.Produced && f.State() == dossier.FailedFinal:
		return "The effect exists, but the application recorded a final failure."
	case missing && f.State() == dossier.Succeeded:
		return "The application recorded a success that the provider does not show."
	case f.Answer.UnknownID && (missing || (f.evidence == dossier.Inconclusive && f.State() != dossier.Succeeded)):
		return "The application holds an external id that the provider does not know."
	case foreign >= 0:
		return "The stored external id belongs to reference " + f.effects[foreign].Reference + "."
	}
	return storedTwice(f)
}

func orphanEffect(f *facts) string {
	if f.IsOrphan() {
		return because(f.evidence == dossier.Produced && f.said.produced == nil, "No intention accounts for this object.")
	}
	return because(f.evidence == dossier.Produced && f.policy.HasIntentions && f.Intention == nil,
		"The effect exists, but the application has no intention with this key.")
}

func effectConfirmed(f *facts) string {
	if f.evidence == dossier.Produced && len(f.effects) == 0 {
		return "A person checked that the effect exists."
	}
	if f.evidence != dossier.Produced {
		return ""
	}
	return f.confirmation()
}

func providerPending(f *facts) string {
	if f.evidence != dossier.Pending {
		return ""
	}
	return whyPending(f.effects)
}

func providerRefused(f *facts) string {
	return because(f.evidence == dossier.Refused, whyRefused(f.OwnEffects()))
}
