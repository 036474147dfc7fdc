package classify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
)

// The rows that weigh the provider's answer.

func providerUnreachable(f *facts) string {
	switch {
	case f.evidence != dossier.Unreachable:
		return ""
	case f.Answer.Coverage != nil && f.Answer.Coverage.Failure != "":
		return "The look-up failed: " + f.Answer.Coverage.Failure + "."
	}
	return "The provider gave no answer that could be understood."
}

func duplicateEffect(f *facts) string {
	if len(f.effects) < 2 {
		return ""
	}
	ids := make([]string, len(f.effects))
	for i, effect := range f.effects {
		ids[i] = effect.ID
	}
	return fmt.Sprintf("The provider holds %d effects for this reference: %s.", len(ids), strings.Join(ids, ", "))
}

func sharedReference(f *facts) string {
	switch {
	case f.policy.Local:
		return ""
	case f.SharedWith != "":
		return "Key " + f.SharedWith + " has the same reference, so an effect could be either's."
	case len(f.effects) == 1 && predates(f.effects[0], f.Dossier, predateSlack) && !f.vouchedFor(f.effects[0]):
		return "Effect " + f.effects[0].ID + " is older than the first try, so something else asked for it."
	}
	return ""
}

// vouchedFor reports whether a person has said that this very effect is the dossier's.
func (f *facts) vouchedFor(effect dossier.Effect) bool {
	return f.ruling == dossier.RulingProduced && f.past.Decision.ExternalID == effect.ID
}

func amountMismatch(f *facts) string {
	if len(f.effects) == 0 || !f.effects[0].Amount.Differs(f.Amount) {
		return ""
	}
	return fmt.Sprintf("Effect %s is for %s, not the expected %s.", f.effects[0].ID, f.effects[0].Amount, f.Amount)
}

func effectReversed(f *facts) string {
	return because(f.evidence == dossier.Reversed, "The effect was produced, then refunded or disputed.")
}

func stateConflict(f *facts) string {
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
	return ""
}

func orphanEffect(f *facts) string {
	return because(f.evidence == dossier.Produced && f.policy.HasIntentions && f.Intention == nil,
		"The effect exists, but the application has no intention with this key.")
}

func effectConfirmed(f *facts) string {
	if f.evidence == dossier.Produced && len(f.effects) == 0 {
		return "A person checked that the effect exists."
	}
	return because(f.evidence == dossier.Produced, "The provider confirms the effect.")
}

func providerPending(f *facts) string {
	if f.evidence != dossier.Pending {
		return ""
	}
	return whyPending(f.effects)
}

func providerRefused(f *facts) string {
	return because(f.evidence == dossier.Refused, whyRefused(f.Answer.Effects))
}
