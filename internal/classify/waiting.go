package classify

import (
	"fmt"

	"github.com/reprise/reprise/internal/dossier"
)

// whyPending says who an effect that is not final waits for.
func whyPending(effects []dossier.Effect) string {
	const processing = "The provider is still processing it, and it can yet succeed."
	if len(effects) != 1 {
		return processing
	}
	effect := effects[0]
	// An effect has no date under an "action", and then needs no advice about that setting.
	advice := func(action string) string {
		return because(!effect.CreatedAt.IsZero(),
			fmt.Sprintf(` If this flow's job is to %s it, give the provider "action: %[1]s".`, action))
	}
	switch {
	case !effect.ExpiresAt.IsZero():
		return fmt.Sprintf("%s is authorised, and waits to be captured before %s.",
			effect.ID, effect.ExpiresAt.UTC().Format("2006-01-02 15:04Z")) + advice("capture")
	case effect.Unfunded && effect.Status == "requires_confirmation":
		return effect.ID + " waits for the application to confirm it." + advice("confirm")
	case effect.Unfunded:
		return fmt.Sprintf("%s holds no money yet, and waits for the customer or the application (%s).", effect.ID, effect.Status)
	}
	return processing
}

// whyAbsent says what proves the absence.
func whyAbsent(answer dossier.Answer) string {
	if awaiting := answer.Awaiting; awaiting != nil {
		return fmt.Sprintf("%s is still %s, so the action was not done.", awaiting.ID, awaiting.Status)
	}
	return "A complete look-up found no effect."
}
