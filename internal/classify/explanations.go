package classify

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
)

// whyPending says who an effect that is not final waits for.
func whyPending(effects []dossier.Effect) string {
	why := "The provider is still processing it, and it can yet succeed."
	if len(effects) > 1 && !effects[0].HoldsMoney() {
		return idsOf(effects) + " hold no money yet, and wait for the customer or the application."
	}
	if len(effects) != 1 {
		return why
	}
	switch effect := effects[0]; {
	case !effect.ExpiresAt.IsZero():
		why = fmt.Sprintf("%s is authorised, and waits to be captured before %s.",
			effect.ID, effect.ExpiresAt.UTC().Format("2006-01-02 15:04Z"))
	case effect.Unfunded:
		why = fmt.Sprintf("%s holds no money yet, and waits for the customer or the application (%s).",
			effect.ID, effect.Status)
	}
	return strings.TrimSpace(why + " " + effects[0].Remark)
}

// whyRefused prefers the adapter's own account of a refusal.
func whyRefused(effects []dossier.Effect) string {
	if len(effects) == 1 && effects[0].Remark != "" {
		return effects[0].Remark
	}
	return "The provider declined or cancelled it; another try needs a new intention."
}

// whyAbsent says what proves the absence.
func whyAbsent(answer dossier.Answer) string {
	if awaiting := answer.Awaiting; awaiting != nil {
		return fmt.Sprintf("%s is still %s, so the action was not done.", awaiting.ID, awaiting.Status)
	}
	return "A complete look-up found no effect."
}
